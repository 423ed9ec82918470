# What an operator should know about each type. A key lists type names, in which * is a wildcard.
OS::Octavia::LoadBalancer:
  - A load balancer cannot give up its address, so a preview refuses a replacement that asks for the
    same one.
OS::Octavia::LoadBalancer OS::Octavia::Pool:
  - Octavia changes nothing in a load balancer or pool that is in ERROR. To replace it, update the
    stack with --refresh. Its parts are deleted with it in one call, without waiting for their
    pre-delete hooks, and only if the plan deletes all of them.
OS::Octavia::Pool:
  - stackview does not delete a pool that still has members or a monitor, though Octavia would.
OS::Octavia::Listener:
  - A preview refuses a replacement that needs the old listener's port.
  - stackview does not delete a listener that still has L7 policies, though Octavia would.
  - TLS certificates are tested only on the local cloud.
OS::Octavia::PoolMember OS::Octavia::HealthMonitor:
  - If the old and the new one would collide, the old one is deleted first. A rollback makes it again
    with a new id.
OS::Octavia::HealthMonitor:
  - A preview refuses HTTP's properties, such as url_path, on another type of monitor.
OS::Octavia::L7Policy:
  - A listener's new policies end up in the order of their positions, whichever is made first.
    Octavia closes gaps in the numbers, so a position is not checked for drift.
  - A policy that still has rules is not deleted.
OS::Octavia::*Profile:
  - A profile that is in use can only be renamed.
OS::Octavia::AvailabilityZone:
  - Octavia cannot rename an availability zone.
OS::Octavia::LoadBalancer OS::Octavia::Listener OS::Octavia::Pool* OS::Octavia::HealthMonitor OS::Octavia::L7*:
  - Changing a resource's type from OS::Neutron::LBaaS to OS::Octavia, or back, replaces it, although
    both make the same object.
OS::Octavia::Quota:
  - A limit on your own project's load balancers counts in the verdict. Other limits, such as that of
    pools, make it unknown. Octavia allows a limit below what is in use.
  - As in Heat, a limit that you take out of the resource keeps its value.
  - Deleting the resource puts the limits that it has set back to their defaults. Limits that
    somebody else has set stay, though Heat would reset them too.
