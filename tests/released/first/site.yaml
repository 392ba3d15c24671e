version: 1
name: hall

hosts:
  hgx:
    names: hgx[01-04]
    rails:
      nic: bluefield-3
      speed: 400G
      pci: ["0000:1a:00.0", "0000:3c:00.0", "0000:4d:00.0", "0000:5e:00.0",
            "0000:9c:00.0", "0000:bc:00.0", "0000:cc:00.0", "0000:dc:00.0"]
  dgx:
    names: dgx[01-04]
    model: dgx-h100
    network_config: networkmanager
  managers:
    names: sm[1-2]
    rails: {count: 1, nic: connectx-7, speed: 400G, rdma: [mlx5_0], netdev: [ib0]}

fabrics:
  spx:
    type: spectrum-x
    release: "5.16"
    platform: SN5600
    hosts: hgx
    max_hosts: 64  # room for a second scalable unit with no cable or address moved
    mtu: {fabric: 9216, host: 9000}
    cables: {host: 30m, fabric: 100m}
    adaptive_routing: true
    roce:
      mode: lossless
      dscp: 26
      priority: 3
      cnp: {dscp: 48, priority: 6}
      ecn: {min: 150KB, max: 1500KB, probability: 100}
      pfc_watchdog: true
      congestion_control: spectrum-x
    pools:
      loopbacks: 10.253.128.0/18
      hosts: 172.16.0.0/12
      asns: 4200000000-4200009999
      management: {subnet: 192.168.200.0/24, first: 192.168.200.11, gateway: 192.168.200.1}

  ib:
    type: infiniband
    platform: QM9700
    hosts: [dgx, managers]
    guids: hall-guids.csv
    adaptive_routing: true
    sharp: true
    subnet_manager:
      software: nvidia
      hosts: managers
      keys:
        m_key: {secret: IB_M_KEY}
        sm_key: {secret: IB_SM_KEY}
        sa_key: {secret: IB_SA_KEY}
    classes:
      training: {sl: 1, share: 90}

  frontend:
    type: evpn-vxlan
    release: "5.11"
    routing: ebgp
    roce: {mode: lossless}
    pools:
      loopbacks: 10.10.0.0/22
      asns: 65100-65199
      management: {subnet: 192.168.200.0/24, first: 192.168.200.101, gateway: 192.168.200.1}
    spines:
      names: fe-spine[1-2]
      platform: SN4700
      ports: swp1-32s0-1
    leaves:
      gpu:
        names: fe-leaf[1-2]
        platform: SN4700
        multihoming: mlag
        peerlink: {ports: swp23-24, speed: 400G}
        uplinks: {ports: swp25-32s0-1, per_spine: 2, speed: 200G}
        downlinks:
          - hosts: [hgx, dgx]
            ports: swp1-8s0-1
            speed: 200G
            interfaces: [ens6f0np0, ens6f1np1]
            access: data  # the network of that name in each host's tenant
      border:
        names: fe-border1
        platform: SN4700
        uplinks: {ports: swp25-32s0-1, speed: 200G}
        peers:
          - leaf: fe-border1
            port: swp1
            speed: 400G
            vlan: 10
            tenant: red
            address: 198.51.100.1/31
            neighbor: 198.51.100.0
            remote_asn: 64999
          - leaf: fe-border1
            port: swp1
            speed: 400G
            vlan: 20
            tenant: blue
            address: 198.51.100.3/31
            neighbor: 198.51.100.2
            remote_asn: 64999
            password: {secret: BLUE_BGP_PASSWORD}

tenants:
  red:
    id: 1
    hosts: hgx[01-02],dgx[01-02]
    infiniband: {class: training}
    networks:
      data: {vlan: 110, subnet: 10.1.10.0/24, static: 10.1.10.11-10.1.10.99}
  blue:
    id: 2
    hosts: hgx[03-04],dgx[03-04]
    infiniband: {class: training}
    networks:
      data: {vlan: 210, subnet: 10.2.10.0/24, dhcp_relay: [203.0.113.5]}

switches:
  timezone: Etc/UTC
  ntp: [192.168.200.2, 192.168.200.3]
  dns: [192.168.200.2]
  syslog: [192.168.200.4]
  snmp: {community: {secret: SNMP_COMMUNITY}}
  telemetry: {what_just_happened: true, netq: 192.168.200.5}
  users:
    netops: {role: system-admin, password_hash: {secret: NETOPS_PASSWORD_HASH}}

overrides:
  - match: fe-border1  # first of its fabric to be upgraded
    release: "5.16"
  - match: spx-*
    telemetry: {gnmi: true, otlp: "192.168.200.6:4317"}
    nvue:
      system: {message: {pre-login: Authorised use only}}
  - match: hgx[01-04]
    env: {NCCL_IB_QPS_PER_CONNECTION: 4}
  - match: spx-spine-s01
    roce: {ecn: {min: 300KB}}
