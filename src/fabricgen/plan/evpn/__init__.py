"""Plans an EVPN-VXLAN fabric."""
