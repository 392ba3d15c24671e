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
[[ " sm1 sm2 " == *" $host "* ]] || die "$host is no manager of this subnet: name one of sm1, sm2"
[[ -d $target ]] || die "there is no $target: install opensm, or set OPENSM_DIR to the folder of its opensm.conf"
# OpenSM would not find partitions.conf by a relative path, and would let all hosts talk.
target=$(realpath -s "$target")
[[ $target != *[#[:cntrl:]]* ]] || die "OpenSM would cut the path $target short: choose another OPENSM_DIR"
# The playbook first tries the files in a scratch folder, and names the real one here.
home=$(realpath -sm "${OPENSM_TRIAL_FOR:-$target}")

# OpenSM answers a partitions file that is missing or that it cannot parse by letting all hosts talk.
check_file() {
    [[ -f $here/$1 ]] || die "$1 is missing: copy the whole folder"
    ! grep -q $'\r' "$here/$1" ||
        die "$1 has CRLF line ends, which OpenSM cannot read: put '* text=auto eol=lf' in .gitattributes, and check it out again"
    [[ $(command -p sha256sum <"$here/$1") == "$2 "* ]] ||
        die "$1 was edited or cut short since it was rendered: change the intent or its templates, render, and copy the whole folder"
}
check_file partitions.conf 6688964ea911295f9a2d593b0ebf1f99910b24a6e08b8ec3461f0677f637b496
check_file qos-policy.conf 2877a98049141579e480aec81dd2dd83ccc85f9dd4f3cc44ddfd57bc290c7239
check_file root-guids.conf c3b953e7a18290c2e468290124a331e95c7e1fd12cea2da8a4b2f798ceac52e8
check_file node-name-map a8dc29fa4201229668f493669c5a943521fdf44f109d6e8cfa8f45d9df347c2f
check_file sm1/opensm.conf 9f56fdedc8c8e8cc0108ba8cfef4d49177ae47469727f2b18a388868eaff2f50
check_file sm2/opensm.conf d47248b041ac289510adc78ea741d8e7c13fa1aa7332ac9021d0defdd7ef30e3

sys=${FABRICGEN_SYSFS:-/sys}
declare -A link_layers=() # Of this host's RDMA ports, by GUID.
for path in "$sys"/class/infiniband/*/ports/*; do
    gid=$(cat "$path/gids/0" 2>/dev/null) || continue
    gid=${gid//:/}
    link_layers[0x${gid:16}]=$(cat "$path/link_layer")
done

# Prints a GUID as 0x and 16 digits, and any other word as it is.
as_guid() {
    if [[ $1 =~ ^(0[xX])?([0-9a-fA-F]{1,16})$ ]]; then printf '0x%016x' "0x${BASH_REMATCH[2]}"; else printf %s "$1"; fi
}

# Prints the value that OpenSM takes from a file for an option.
option_in() { awk -v key="$2" '{ sub(/\r$/, "") } $1 == key { value = $2 } END { print value }' "$1"; }

options=$(<"$here/$host/opensm.conf")
options=${options//\/etc\/opensm/"$target"}
options+=$'\n#site hall\n#subnet ib\n#host '$host
guid=$(option_in "$here/$host/opensm.conf" guid)
if [[ ! $guid ]]; then
    guid=$(as_guid "${OPENSM_PORT:-}")
    [[ $guid =~ ^0x[0-9a-f]{16}$ && ! $guid =~ ^0x0+$ ]] ||
        die "the GUID of $host's port is not known, and OpenSM would take its first, on whichever subnet: add it to the intent's guids (ibstat shows it), or set OPENSM_PORT to it"
    options+=$'\n'"guid $guid"
fi
guid=$(as_guid "$guid")

old=$target/opensm.conf
if [[ -f $old && ! $(option_in "$old" '#retired') ]]; then
    subnet=$(option_in "$old" '#subnet') site=$(option_in "$old" '#site')
    # A port is on one subnet, so files that name the same port are from before a renaming.
    if [[ ! ${link_layers[$guid]:-} || $(as_guid "$(option_in "$old" guid)") != "$guid" ]]; then
        [[ (! $subnet || $subnet == "ib") && (! $site || $site == "hall") ]] ||
            die "$target is for the subnet $subnet${site:+ of $site}: give each subnet its own OPENSM_DIR; or first have the playbook stop $host as a manager of none; or stop its OpenSM and delete $old"
    fi
    prefix=$(option_in "$old" subnet_prefix)
    prefix=${prefix:-0xfe80000000000000}
    [[ ${prefix,,} == 0xfe80000000000000 ]] ||
        die "the prefix $prefix would become 0xfe80000000000000, which changes every GID: put it in the intent as subnet_prefix, or delete $old"
fi

# Without its option, a feature that an earlier install turned on would stay on. 1 turns it off.
for key in sharp_enabled virt_enabled; do
    if grep -Eqs '^#(subnet|retired) ' "$old" && [[ $(option_in "$old" $key) == [12] ]]; then
        [[ $(option_in "$here/$host/opensm.conf" $key) ]] || options+=$'\n'"$key 1"
    fi
done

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

# Prints what a service's file of settings gives a variable.
setting_in() { awk -v name="$2" 'sub("^[ \t]*(export[ \t]+)?" name "=", "") { value = $0 } END { print value }' "$1" | tr -d "\"'"; }

# Debian's service starts `opensm --guid PORT` for each of PORTS, which overrules opensm.conf's guid.
check_ports() {
    local ports port
    read -ra ports <<<"$(setting_in "$defaults" PORTS)"
    case ${ports[*]} in
        ALL) ports=("${!link_layers[@]}") ;;
        NONE) ports=() ;;
    esac
    [[ ${ports[*]} || $service != opensm ]] || die "PORTS in $defaults starts no manager: set PORTS=$guid, or OPENSM_SERVICE if another unit starts it"
    for port in "${ports[@]}"; do
        port=$(as_guid "$port")
        [[ ${link_layers[$port]:-} != Ethernet ]] || continue # OpenSM cannot run on one.
        if [[ $is_packaged && $port != "$guid" ]]; then
            die "PORTS in $defaults would also give these files to a manager on $port: set PORTS=$guid"
        elif [[ ! $is_packaged && $port == "$guid" ]]; then
            die "PORTS in $defaults would start a manager on $guid without the files in $home: leave that port out of it"
        fi
    done
}

# Red Hat's service starts one for each of GUIDS, and also overrules the prefix, counting from the default.
check_guids() {
    local ports
    read -ra ports <<<"$(setting_in "$sysconfig" GUIDS | awk -F'#' '{ print $1 }')"
    [[ ! ${ports[*]} || $(as_guid "${ports[*]}") == "$guid" ]] ||
        die "$sysconfig would overrule the port and the prefix in these files: take GUIDS out of it"
}

# A restart of the service also restarts the managers that an earlier PORTS started.
check_processes() {
    local file words cure pattern='^[^ ]*/opensm (-g|--guid) ([^ ]+) (-f|--log_file) [^ ]+ $'
    for file in "$root"/proc/[0-9]*/cmdline; do
        mapfile -d '' words 2>/dev/null <"$file" || continue
        [[ "${words[*]} " =~ $pattern ]] || continue
        file=${file%/cmdline} cure="systemctl stop opensm@${words[2]}"
        [[ ${words[1]} != -g ]] || cure="kill ${file##*/}" # An init script started it.
        [[ $(as_guid "${words[2]}") == "$guid" ]] ||
            die "a manager runs on ${words[2]}, and would take these files to that port's subnet: $cure"
    done
}

root=$(realpath -sm "$sys/..")
root=${root%/}
defaults=$root/etc/default/opensm sysconfig=$root/etc/sysconfig/opensm
service=${OPENSM_SERVICE:-} is_packaged=''
[[ $home != "$root/etc/opensm" && ($home != "$root/etc/rdma" || ! -f $sysconfig) ]] || service=${service:-opensm}
[[ $home != "$root/etc/opensm" && $service != opensm ]] || is_packaged=1
if [[ -d $sys/class/infiniband || $home == /etc/opensm || ($is_packaged && -f $defaults) ]]; then
    case ${link_layers[$guid]:-} in
        InfiniBand) ;;
        '') die "this host has no port $guid, which is $host's: run this on $host with its driver loaded, or correct the intent's guids" ;;
        *) die "the port $guid is in ${link_layers[$guid]} mode: set it to InfiniBand" ;;
    esac
    [[ ! -f $defaults ]] || check_ports
    [[ ! $is_packaged || ! -f $sysconfig ]] || check_guids
    [[ ! $is_packaged ]] || check_processes
else
    echo "This machine has no RDMA ports, so the files in $home are for another, whose port and PORTS are not checked."
fi

# OpenSM rereads its files at any sweep, so each one appears whole, by a rename.
files=(partitions.conf qos-policy.conf root-guids.conf node-name-map)
for file in "${files[@]}"; do
    install -m 644 "$here/$file" "$target/.$file.new"
done
install -m 600 /dev/null "$target/.opensm.conf.new"
printf '%s\n' "$options" >"$target/.opensm.conf.new"
! grep -qs '^#retired ' "$old" || echo "This manager was stopped for good: systemctl enable ${service:-its service}"
for file in "${files[@]}" opensm.conf; do
    mv "$target/.$file.new" "$target/$file"
done
