<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="spriteanim test" tests="6" skipped="0" failures="0" errors="0">
    <testsuite name="spriteanim test" tests="6" skipped="0" errors="0" failures="0">
        <testcase name="ball.sheet.toml: bounce" classname="ball_sheet_toml"/>
        <testcase name="ball.sheet.toml: _other-cells" classname="ball_sheet_toml"/>
        <testcase name="level.tmx: default" classname="level_tmx"/>
        <testcase name="level.tmx: _other-cells" classname="level_tmx"/>
        <testcase name="once.gif: default" classname="once_gif"/>
        <testcase name="tiles.png: default" classname="tiles_png"/>
    </testsuite>
</testsuites>
