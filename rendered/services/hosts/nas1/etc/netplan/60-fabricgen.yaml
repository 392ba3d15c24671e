# Written by fabricgen. Change the intent, not this file.
network:
  version: 2
  ethernets:
    ens1f0np0:
      dhcp4: false
    ens1f1np1:
      dhcp4: false
  bonds:
    bond0:
      interfaces: [ens1f0np0, ens1f1np1]
      parameters:
        mode: 802.3ad
        lacp-rate: fast
        mii-monitor-interval: 100
        transmit-hash-policy: layer3+4
      mtu: 9000
      addresses: [10.9.0.11/24]
      routes:
        - {to: 0.0.0.0/0, via: 10.9.0.1, metric: 100}
