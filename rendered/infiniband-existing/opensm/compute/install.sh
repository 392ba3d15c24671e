#!/usr/bin/env bash
# Written by fabricgen. Change the intent, not this file.
# Installs this subnet's files on one of its managers. Restart opensm afterwards.
#   [OPENSM_DIR=/etc/opensm] IB_M_KEY=0x... IB_SM_KEY=0x... IB_SA_KEY=0x... ./install.sh [HOST]
set -euo pipefail

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

here=$(dirname "$0")
host=${1:-$(hostname -s)}
target=${OPENSM_DIR:-/etc/opensm}
[[ -f $here/$host/opensm.conf ]] || die "$host is no manager of this subnet: name one of sm1, sm2"
[[ -d $target ]] || die "there is no $target: install opensm, or set OPENSM_DIR to the folder of its opensm.conf"
# OpenSM would not find partitions.conf by a relative path, and would let all hosts talk.
target=$(realpath -s "$target")
if grep -q $'\r' "$here/partitions.conf" "$here/qos-policy.conf"; then
    die "these files have CRLF line ends, with which OpenSM drops every partition: check them out with LF"
fi
installed() { awk -v key="$1" '$1 == key { value = $2 } END { print value }' "$target/opensm.conf" | tr -d '\r'; }
if [[ -f $target/opensm.conf ]]; then
    subnet=$(installed '#subnet')
    [[ ! $subnet || $subnet == "compute" ]] ||
        die "$target is for the subnet $subnet: give each subnet its own OPENSM_DIR, or delete $target/opensm.conf if it was renamed"
    prefix=$(installed subnet_prefix)
    prefix=${prefix:-0xfe80000000000000}
    [[ ${prefix,,} == 0xfe80000000000000 ]] ||
        die "the prefix $prefix would become 0xfe80000000000000, which changes every GID: put it in the intent as subnet_prefix, or delete $target/opensm.conf"
fi

options=$(<"$here/$host/opensm.conf")
options=${options//\/etc\/opensm/"$target"}
options+=$'\n#subnet compute'

add_key() {
    local value=${!2:-}
    [[ $value =~ ^0x[0-9a-fA-F]{1,16}$ && ! $value =~ ^0x0*[01]$ ]] ||
        die "set $2 to the $1: 0x and up to 16 hexadecimal digits, other than the public 0 and 1"
    options+=$'\n'"$1 $value"
}

add_key m_key IB_M_KEY
add_key sm_key IB_SM_KEY
add_key sa_key IB_SA_KEY
# At level 0, any host could read the key back from a port.
options+=$'\nm_key_protection_level 1'

# OpenSM rereads its files at any sweep, so each one appears whole, by a rename.
for file in partitions.conf qos-policy.conf root-guids.conf node-name-map; do
    install -m 644 "$here/$file" "$target/.$file.new"
    mv "$target/.$file.new" "$target/$file"
done
install -m 600 /dev/null "$target/.opensm.conf.new"
printf '%s\n' "$options" >"$target/.opensm.conf.new"
mv "$target/.opensm.conf.new" "$target/opensm.conf"
