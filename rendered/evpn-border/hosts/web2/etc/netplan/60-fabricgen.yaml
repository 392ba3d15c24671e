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
      addresses: ["2001:db8:10::12/64"]
      accept-ra: false
      dhcp4: true
      dhcp4-overrides:
        route-metric: 100
        use-routes: true
      routes:
        - {to: "::/0", via: "2001:db8:10::1", metric: 100, on-link: true}
  vlans:
    bond0.120:
      id: 120
      link: bond0
      mtu: 9000
      accept-ra: true
      dhcp4: false
