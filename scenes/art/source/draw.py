"""Rewrite every PNG and sheet file in the folder above. Needs Pillow."""

import city
import creatures
import font
import hero
import landscape
import level
import props
import space

if __name__ == "__main__":
    for subject in (hero, creatures, props, landscape, city, space, level, font):
        subject.draw()
