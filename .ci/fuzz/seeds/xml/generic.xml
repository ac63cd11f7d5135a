<TextureAtlas imagePath="page.png" width="16" height="8">
<sprite n="run_1.png" x="0" y="0" w="3" h="2" oX="1" oY="2" oW="6" oH="6" pX="0.5" pY="0.5"/>
<sprite n="run_2.png" x="4" y="1" w="3" h="4" r="y"/>
</TextureAtlas>
