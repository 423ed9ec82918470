# One line on each property, by type and dotted path. Those under "*" hold for any type here.
"*":
  admin_state_up: Set it to false to switch the object off without deleting it.
  description: A note for people, stored with the object.
  name: What the cloud calls it.
  tags: Labels by which listings can be filtered.
  tenant_id: The project that will own it, if not yours. That takes an administrator.
OS::Octavia::HealthMonitor:
  delay: The seconds from one check of a member to the next.
  expected_codes: The HTTP statuses that count as healthy, such as 200, 200,202 or 200-204.
  http_method: The method of an HTTP check's request.
  max_retries: How many checks in a row a member must pass to count as healthy again.
  pool: The pool whose members are checked.
  timeout: The seconds to wait for an answer. Keep it below delay.
  type: How a member is checked, such as by a TCP connection or an HTTP request.
  url_path: The path that an HTTP check asks for, such as /health.
OS::Octavia::Listener:
  allowed_cidrs: The ranges that clients may connect from. If it is left out, anyone may.
  connection_limit: The most connections at one time. -1 sets no limit of its own.
  default_pool: The pool that gets the requests which no L7 policy sends elsewhere.
  default_tls_container_ref: The address in Barbican of the certificate for TERMINATED_HTTPS.
  loadbalancer: The load balancer that listens.
  protocol: What clients speak. HTTPS is passed through, and TERMINATED_HTTPS is decrypted.
  protocol_port: The port that clients connect to.
  sni_container_refs: Further certificates in Barbican, chosen by the host name that a client asks for.
OS::Octavia::LoadBalancer:
  availability_zone: The zone of Octavia's to run it in.
  flavor: The flavor of Octavia's that sets its size and redundancy. It is not a server's flavor.
  provider: The driver that implements it, such as amphora or ovn.
  vip_address: The exact address that clients connect to. If it is left out, a free one is taken.
  vip_subnet: The subnet that its address is on.
OS::Octavia::Pool:
  lb_algorithm: How a member is picked for each new connection.
  listener: The listener whose traffic the pool gets. Give this or loadbalancer.
  loadbalancer: The load balancer that holds the pool, if no listener is given.
  protocol: What the load balancer speaks to the members. It must suit the listener's protocol.
  session_persistence: Sends each client back to the member that it had before.
  session_persistence.cookie_name: The application's cookie that tells clients apart, with APP_COOKIE.
  session_persistence.type: Whether a client is known by its address or by a cookie.
  tls_enabled: Encrypts the traffic from the load balancer to the members.
OS::Octavia::PoolMember:
  address: The IP address of the back end.
  monitor_address: The address for health checks, if it is not the member's own.
  monitor_port: The port for health checks, if it is not protocol_port.
  pool: The pool that the member joins.
  protocol_port: The port on which the back end serves.
  subnet: The subnet through which the load balancer reaches the member.
  weight: Its share of the traffic, relative to the others. With 0 it gets no new connections.
