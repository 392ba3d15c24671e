# Written by fabricgen. Change the intent, not this file.
# fe-leaf2: SN4700, Cumulus Linux 5.11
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
