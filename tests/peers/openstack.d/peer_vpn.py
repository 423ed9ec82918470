"""A VPN driver that makes no tunnel, and reports each connection as up.

As with Neutron's own agent, a VPN service stays PENDING_CREATE until it has a connection.
"""

from neutron_vpnaas.services.vpn.service_drivers import ipsec

ACTIVE = {"status": "ACTIVE", "updated_pending_status": True}


class TunnelNothing(ipsec.IPsecVPNDriver):
    def create_rpc_conn(self):
        pass

    def _nothing(self, *args, **kwargs):
        pass

    update_vpnservice = delete_vpnservice = _nothing
    update_ipsec_site_connection = delete_ipsec_site_connection = _nothing

    def create_ipsec_site_connection(self, context, connection):
        report = {"id": connection["vpnservice_id"], **ACTIVE}
        report["ipsec_site_connections"] = {connection["id"]: ACTIVE}
        self.service_plugin.update_status_by_agent(context, [report])
