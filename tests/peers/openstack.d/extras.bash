# What OPENSTACK_PEER_WITH adds; the header of ../openstack describes it.
# An extra NAME may have NAME_configure, NAME_schema, NAME_start, NAME_seed and
# requirements-NAME.txt.

EXTRAS=(
    numa heat qos trunk segments port_forwarding metering port_dns agents vpn octavia swift
    barbican designate aodh manila magnum
)
declare -A PORT_OFFSET=(
    [heat]=10 [octavia]=12 [barbican]=13 [designate]=14 [swift]=15 [aodh]=20 [manila]=22 [magnum]=23
)
EXTRA_SERVICES=() EXTRA_ENDPOINTS=() SEEDERS=()

with() { [[ " $WITH " == *" $1 "* ]]; }

# extras STEP
extras() {
    local extra
    for extra in "${EXTRAS[@]}"; do
        if with "$extra" && declare -F "${extra}_$1" >/dev/null; then "${extra}_$1"; fi
    done
}

choose_extras() {
    local name
    if with all; then WITH=${EXTRAS[*]}; fi
    for name in $WITH; do
        [[ " ${EXTRAS[*]} " == *" $name "* ]] || die "no extra $name; there are: ${EXTRAS[*]}"
    done
    for name in "${!PORT_OFFSET[@]}"; do
        with "$name" || continue
        EXTRA_SERVICES+=("$name")
        PORT[$name]=$((BASE_PORT + ${PORT_OFFSET[$name]}))
    done
    if with heat; then
        EXTRA_SERVICES+=(heat-cfn)
        PORT[heat-cfn]=$((PORT[heat] + 1))
    fi
    if with designate; then
        EXTRA_SERVICES+=(designate-mdns)
        PORT[designate-mdns]=$((BASE_PORT + 19))
    fi
    if with aodh; then PORT[gnocchi]=$((PORT[aodh] + 1)); fi
    if with swift; then
        for name in 1 2 3; do PORT[swift$name]=$((PORT[swift] + name)); done
    fi
}

install_extras() {
    local name pins
    for name in $WITH; do
        pins=requirements-$name.txt
        if [[ ! -f $COMPANIONS/$pins ]] || cmp -s {"$COMPANIONS","$VENV"}/"$pins"; then continue; fi
        say "installing $name"
        uv pip install --no-deps --python "$VENV" -r "$COMPANIONS/$pins" >>"$LOG/uv.log" 2>&1 ||
            fail uv failed
        cp "$COMPANIONS/$pins" "$VENV"
    done
}

# configure_extra SERVICE TYPE [PATH]: `configure`, with a database and an endpoint.
configure_extra() {
    configure "$1"
    create_database "$1" >>"$ETC/mariadb.sql"
    EXTRA_ENDPOINTS+=("$2=$(url "$1" "${3:-}")")
}

# plug_in MODULE ENTRY_POINT_GROUP NAME CLASS
plug_in() {
    cp "$COMPANIONS/$1.py" "$STATE/python"
    printf '[%s]\n%s = %s:%s\n' "$2" "$3" "$1" "$4" >>"$STATE/python/peer-0.dist-info/entry_points.txt"
}

# extend_list SERVICE OPTION VALUE
extend_list() { sed -i "/^$2 = /s/\$/,$3/" "$ETC/$1.conf"; }

# --- numa --------------------------------------------------------------------

numa_configure() {
    local name password
    local gpu='"vendor_id": "1234", "product_id": "0001"'
    local filters=(
        Compute ComputeCapabilities ImageProperties ServerGroupAntiAffinity ServerGroupAffinity
        AggregateInstanceExtraSpecs PciPassthrough NUMATopology
    )
    # Nova looks for a compute driver only in its own package.
    cp "$COMPANIONS/peer_numa.py" "$VENV"/lib/*/site-packages/nova/virt
    cat >>"$ETC/nova.conf" <<END
[filter_scheduler]
enabled_filters = $(IFS=, && echo "${filters[*]/%/Filter}")
[pci]
device_spec = {$gpu}
alias = {"name": "gpu", "device_type": "type-PCI", $gpu}
[quota]
instances = 100
cores = 400
ram = 1048576
END
    for name in numa{1..4}; do
        configure_compute "$name"
        sed -i -e 's|^compute_driver = .*|compute_driver = peer_numa.Driver|' \
            -e '/^initial_ram_allocation_ratio = /d' "$ETC/$name.conf"
    done

    password=$(secret)
    {
        echo "CREATE OR REPLACE USER reader@'127.0.0.1' IDENTIFIED BY '$password';"
        for name in nova nova_api nova_cell0 placement; do
            echo "GRANT SELECT ON $name.* TO reader@'127.0.0.1';"
        done
    } >>"$ETC/mariadb.sql"
    echo "mysql://reader:$password@127.0.0.1:${PORT[mariadb]}/nova" >"$STATE/nova-reader.url"
}

# --- heat --------------------------------------------------------------------

heat_configure() {
    configure_extra heat orchestration '/v1/%(project_id)s' <<END
[DEFAULT]
num_engine_workers = 1
auth_encryption_key = $(secret | cut -c2-)
stack_user_domain_name = heat
stack_domain_admin = heat
stack_domain_admin_password = $SERVICE_PASSWORD
region_name_for_services = RegionOne
plugin_dirs = $STATE/heat
environment_dir = $VENV/etc/heat/environment.d
template_dir = $VENV/etc/heat/templates
[heat_api]
bind_host = 127.0.0.1
bind_port = ${PORT[heat]}
workers = 1
[heat_api_cfn]
bind_host = 127.0.0.1
bind_port = ${PORT[heat-cfn]}
workers = 1
[ec2authtoken]
auth_uri = $(url keystone /v3)
[paste_deploy]
api_paste_config = $VENV/etc/heat/api-paste.ini
[clients_keystone]
auth_uri = $(url keystone /v3)
[clients_barbican]
endpoint_type = internal
[trustee]
auth_type = password
auth_url = $(url keystone /v3)
username = service
password = $SERVICE_PASSWORD
user_domain_id = default
END
    EXTRA_ENDPOINTS+=("cloudformation=$(url heat-cfn /v1)")
}

heat_schema() { run heat-schema heat-manage --config-file "$ETC/heat.conf" db_sync; }

heat_start() {
    spawn heat heat-api --config-file "$ETC/heat.conf"
    spawn heat-cfn heat-api-cfn --config-file "$ETC/heat.conf"
    spawn heat-engine heat-engine --config-file "$ETC/heat.conf"
}

# --- Plugins of Neutron ------------------------------------------------------

# network_plugin PLUGIN CLASS
network_plugin() {
    plug_in peer_network neutron.ml2.mechanism_drivers "peer_$1" "$2"
    extend_list neutron mechanism_drivers "peer_$1"
    extend_list neutron service_plugins "$1"
}

qos_configure() {
    network_plugin qos Qos
    extend_list neutron extension_drivers qos
}

trunk_configure() { network_plugin trunk Trunk; }

segments_configure() {
    extend_list neutron service_plugins segments
    extend_list neutron type_drivers vlan
    printf '[ml2_type_vlan]\nnetwork_vlan_ranges = example,physnet1\n' >>"$ETC/neutron.conf"
}

port_forwarding_configure() { extend_list neutron service_plugins port_forwarding; }

metering_configure() { extend_list neutron service_plugins metering; }

port_dns_configure() {
    extend_list neutron extension_drivers subnet_dns_publish_fixed_ip
    printf '[DEFAULT]\ndns_domain = peer.example.\n' >>"$ETC/neutron.conf"
}

# Neutron tells agents nothing when it has no RPC workers, so a row in its table is enough.
agents_configure() {
    local agent type topic digit number
    for agent in "DHCP dhcp d" "L3 l3 3"; do
        read -r type topic digit <<<"$agent"
        for number in 1 2; do
            echo "INSERT INTO neutron.agents SET agent_type = '$type agent'," \
                "id = '${digit}0000000-0000-4000-8000-00000000000$number', host = 'network$number'," \
                "\`binary\` = 'neutron-$topic-agent', topic = '${topic}_agent'," \
                "availability_zone = 'nova', configurations = '{\"agent_mode\": \"legacy\"}'," \
                "created_at = NOW(), started_at = NOW(), heartbeat_timestamp = '2100-01-01';"
        done
    done >>"$ETC/rows.sql"
}

vpn_configure() {
    cp "$COMPANIONS/peer_vpn.py" "$STATE/python"
    extend_list neutron service_plugins vpnaas
    printf '[service_providers]\nservice_provider = VPN:peer:peer_vpn.TunnelNothing:default\n' \
        >>"$ETC/neutron.conf"
}

# --- octavia -----------------------------------------------------------------

octavia_configure() {
    plug_in peer_octavia octavia.api.drivers peer BalanceNothing
    configure_extra octavia load-balancer <<END
[api_settings]
bind_host = 127.0.0.1
bind_port = ${PORT[octavia]}
enabled_provider_drivers = peer:Balances nothing
default_provider_driver = peer
[controller_worker]
network_driver = allowed_address_pairs_driver
compute_driver = compute_noop_driver
[oslo_messaging]
topic = octavia
$(service_login service_auth neutron)
END
}

octavia_schema() {
    run octavia-schema octavia-db-manage --config-file "$ETC/octavia.conf" upgrade head
}

octavia_start() { spawn octavia python -m peer_octavia --config-file "$ETC/octavia.conf"; }

# --- swift -------------------------------------------------------------------

swift_configure() {
    mkdir "$STATE/swift"
    EXTRA_ENDPOINTS+=("object-store=$(url swift '/v1/AUTH_%(project_id)s')")
    cat >"$STATE/swift/proxy.conf" <<END
[DEFAULT]
swift_dir = $STATE/swift
[pipeline:main]
pipeline = bulk tempurl authtoken keystoneauth slo versioned_writes symlink proxy-server
[filter:bulk]
use = egg:swift#bulk
[filter:tempurl]
use = egg:swift#tempurl
$(service_login filter:authtoken)
paste.filter_factory = keystonemiddleware.auth_token:filter_factory
www_authenticate_uri = $(url keystone /v3)
delay_auth_decision = true
[filter:keystoneauth]
use = egg:swift#keystoneauth
operator_roles = admin, member
[filter:slo]
use = egg:swift#slo
[filter:versioned_writes]
use = egg:swift#versioned_writes
allow_versioned_writes = true
allow_object_versioning = true
[filter:symlink]
use = egg:swift#symlink
[app:proxy-server]
use = egg:swift#proxy
account_autocreate = true
END
}

swift_start() { spawn swift python "$COMPANIONS/peer_swift.py" "$STATE/swift" "${PORT[swift]}"; }

# --- barbican ----------------------------------------------------------------

barbican_configure() {
    configure_extra barbican key-manager <<END
[DEFAULT]
host_href = $(url barbican)
db_auto_create = true
[oslo_policy]
enforce_new_defaults = true
enforce_scope = true
[simple_crypto_plugin]
kek = $(head -c32 /dev/urandom | basenc --base64url)
END
    # Heat's client does not add the version by itself, so it gets an internal endpoint with one.
    EXTRA_ENDPOINTS[-1]+=,$(url barbican /v1)
    ln -s "$ETC/barbican.conf" "$STATE" # it reads only the default places, HOME among them
}

barbican_start() {
    spawn barbican gunicorn --paste "$VENV/etc/barbican/barbican-api-paste.ini" \
        --bind "127.0.0.1:${PORT[barbican]}" --threads 4 --timeout 300
}

# --- designate ---------------------------------------------------------------

designate_configure() {
    local mdns="{host: 127.0.0.1, port: ${PORT[designate-mdns]}}"
    configure_extra designate dns <<END
[storage:sqlalchemy]
connection = $(database designate)
[service:api]
listen = 127.0.0.1:${PORT[designate]}
api_base_uri = $(url designate)
api_paste_config = $VENV/etc/designate/api-paste.ini
[service:mdns]
listen = 127.0.0.1:${PORT[designate-mdns]}
[service:worker]
# The only name server reads Designate's database, so a zone never leaves it first.
threshold_percentage = 0
poll_delay = 0
END
    cat >"$ETC/pools.yaml" <<END
- name: default
  ns_records: [{hostname: ns.example.org., priority: 1}]
  nameservers: [$mdns]
  targets: [{type: fake, masters: [$mdns], options: $mdns}]
END
}

designate_schema() {
    run designate-schema designate-manage --config-file "$ETC/designate.conf" database sync
}

designate_start() {
    spawn designate python "$COMPANIONS/peer_designate.py" --config-file "$ETC/designate.conf"
}

designate_seed() {
    spawn designate-pool designate-manage --config-file "$ETC/designate.conf" \
        pool update --file "$ETC/pools.yaml"
    SEEDERS+=(designate-pool)
}

# --- aodh --------------------------------------------------------------------

aodh_configure() {
    configure_extra aodh alarming <<END
[api]
paste_config = $(echo "$VENV"/lib/*/site-packages/aodh/api/api-paste.ini)
$(service_login service_credentials)
END
    EXTRA_ENDPOINTS+=("metric=$(url gnocchi)")
    ln -s "$ETC/aodh.conf" "$STATE" # its check of tokens reads only the default places
}

aodh_schema() { run aodh-schema aodh-dbsync --config-file "$ETC/aodh.conf"; }

aodh_start() {
    spawn aodh python "$COMPANIONS/peer_aodh.py" "${PORT[aodh]}" --config-file "$ETC/aodh.conf"
}

# --- manila ------------------------------------------------------------------

# manila_backend NAME HANDLES_SHARE_SERVERS
manila_backend() {
    cat <<END
[$1]
share_backend_name = $1
share_driver = manila.tests.share.drivers.dummy.DummyDriver
driver_handles_share_servers = $2
dummy_driver_default_driver_method_delay = 0
dummy_driver_driver_methods_delays = do_setup:0
END
}

manila_configure() {
    configure_extra manila sharev2 /v2 <<END
[DEFAULT]
osapi_share_listen = 127.0.0.1
osapi_share_listen_port = ${PORT[manila]}
api_paste_config = $VENV/etc/manila/api-paste.ini
default_share_type = default
enabled_share_backends = plain,servers
periodic_interval = 600
delete_share_server_with_last_share = true
$(manila_backend plain false)
$(manila_backend servers true)
admin_network_config_group = admin_network
[admin_network]
network_api_class = manila.network.standalone_network_plugin.StandaloneNetworkPlugin
standalone_network_plugin_gateway = 192.0.2.1
standalone_network_plugin_mask = 24
$(service_login neutron)
END
}

manila_schema() { run manila-schema manila-manage --config-file "$ETC/manila.conf" db sync; }

manila_start() {
    spawn manila python "$COMPANIONS/peer_manila.py" --config-file "$ETC/manila.conf"
}

# --- magnum ------------------------------------------------------------------

magnum_configure() {
    plug_in peer_magnum magnum.drivers peer NoNodes
    configure_extra magnum container-infra /v1 <<END
[api]
host = 127.0.0.1
port = ${PORT[magnum]}
api_paste_config = $VENV/etc/magnum/api-paste.ini
[drivers]
disabled_drivers = k8s_fedora_coreos_v1
[certificates]
cert_manager_type = x509keypair
[trust]
trustee_domain_name = magnum
trustee_domain_admin_name = magnum
trustee_domain_admin_password = $SERVICE_PASSWORD
$(service_login keystone_auth)
END
}

magnum_schema() { run magnum-schema magnum-db-manage --config-file "$ETC/magnum.conf" upgrade; }

magnum_start() { spawn magnum python -m peer_magnum --config-file "$ETC/magnum.conf"; }
