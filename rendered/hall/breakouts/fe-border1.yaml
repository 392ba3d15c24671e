# Written by fabricgen. Change the intent, not this file.
# fe-border1: SN4700, Cumulus Linux 5.16
# On a new switch, patch and apply this first: QoS needs the split ports to exist.
- set:
    interface:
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
