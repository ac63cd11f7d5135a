{"resourceType": "GMSprite", "type": 0, "frames": [{"name": "page",}, {"name": "gone",},],
"sequence": {"playbackSpeed": 15.0, "playbackSpeedType": 0, "xorigin": 2, "yorigin": 3, "tracks": [{"keyframes": {"Keyframes": [
{"Key": 0.0, "Length": 2.0, "Channels": {"0": {"Id": {"name": "page",},},},},
{"Key": 2.0, "Length": 1.0, "Channels": {"0": {"Id": {"name": "gone",},},},},],},},],},}
