<?xml version="1.0" encoding="UTF-8"?>
<TextureAtlas imagePath="page.png">
<SubTexture name="hit0000" x="0" y="0" width="3" height="2" frameX="-1" frameY="-2" frameWidth="6" frameHeight="6" pivotX="1.5" pivotY="2"/>
<SubTexture name="hit0001" x="4" y="1" width="3" height="4" rotated="true" flipX="true" flipY="false"/>
</TextureAtlas>
