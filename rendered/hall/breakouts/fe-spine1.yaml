# Written by fabricgen. Change the intent, not this file.
# fe-spine1: SN4700, Cumulus Linux 5.11
# On a new switch, patch and apply this first: QoS needs the split ports to exist.
- set:
    interface:
      swp1:
        link:
          breakout:
            2x: {}
        type: swp
      swp2:
        link:
          breakout:
            2x: {}
        type: swp
      swp3:
        link:
          breakout:
            2x: {}
        type: swp
      swp4:
        link:
          breakout:
            2x: {}
        type: swp
      swp5:
        link:
          breakout:
            2x: {}
        type: swp
      swp6:
        link:
          breakout:
            2x: {}
        type: swp
      swp7:
        link:
          breakout:
            2x: {}
        type: swp
      swp8:
        link:
          breakout:
            2x: {}
        type: swp
      swp9:
        link:
          breakout:
            2x: {}
        type: swp
      swp10:
        link:
          breakout:
            2x: {}
        type: swp
      swp11:
        link:
          breakout:
            2x: {}
        type: swp
      swp12:
        link:
          breakout:
            2x: {}
        type: swp
      swp13:
        link:
          breakout:
            2x: {}
        type: swp
      swp14:
        link:
          breakout:
            2x: {}
        type: swp
      swp15:
        link:
          breakout:
            2x: {}
        type: swp
      swp16:
        link:
          breakout:
            2x: {}
        type: swp
      swp17:
        link:
          breakout:
            2x: {}
        type: swp
      swp18:
        link:
          breakout:
            2x: {}
        type: swp
      swp19:
        link:
          breakout:
            2x: {}
        type: swp
      swp20:
        link:
          breakout:
            2x: {}
        type: swp
      swp21:
        link:
          breakout:
            2x: {}
        type: swp
      swp22:
        link:
          breakout:
            2x: {}
        type: swp
      swp23:
        link:
          breakout:
            2x: {}
        type: swp
      swp24:
        link:
          breakout:
            2x: {}
        type: swp
      swp25:
        link:
          breakout:
            2x: {}
        type: swp
      swp26:
        link:
          breakout:
            2x: {}
        type: swp
      swp27:
        link:
          breakout:
            2x: {}
        type: swp
      swp28:
        link:
          breakout:
            2x: {}
        type: swp
      swp29:
        link:
          breakout:
            2x: {}
        type: swp
      swp30:
        link:
          breakout:
            2x: {}
        type: swp
      swp31:
        link:
          breakout:
            2x: {}
        type: swp
      swp32:
        link:
          breakout:
            2x: {}
        type: swp
