{"modelName": "GMSprite", "frames": [{"id": "page"}, {"id": "page"}], "playbackSpeed": 0.2, "playbackSpeedType": 1, "xorig": 2, "yorig": 3}
