# Written by fabricgen. Change the intent, not this file.
network:
  version: 2
  ethernets:
    ens1f0np0:
      mtu: 9000
      addresses: [10.1.20.12/24]
      routes:
        - {to: 0.0.0.0/0, via: 10.1.20.1, metric: 100}
  vlans:
    ens1f0np0.230:
      id: 230
      link: ens1f0np0
      mtu: 9000
      addresses: [10.2.30.12/24]
