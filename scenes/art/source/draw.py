"""Rewrite every PNG and sheet file in the folder above. Needs Pillow."""

import city
import creatures
import hero
import landscape
import props
import space

if __name__ == "__main__":
    for subject in (hero, creatures, props, landscape, city, space):
        subject.draw()
