# What each of Heat's types is for, in a line. The schemas do not say.
AWS::AutoScaling::AutoScalingGroup: Servers from one launch configuration, whose number policies change.
AWS::AutoScaling::LaunchConfiguration: The image, flavor and user data of a scaling group's servers.
AWS::AutoScaling::ScalingPolicy: Grows or shrinks a scaling group when it is signalled.
AWS::CloudFormation::Stack: A nested stack, whose template is named by an address.
AWS::CloudFormation::WaitCondition: Waits until its handle has had enough signals.
AWS::CloudFormation::WaitConditionHandle: The address to which a guest signals that it is ready.
AWS::CloudWatch::Alarm: An alarm on a metric.
AWS::EC2::EIP: A public IP address, which is a floating IP.
AWS::EC2::EIPAssociation: Ties a public IP address to an instance or an interface.
AWS::EC2::Instance: A virtual machine, with CloudFormation's property names.
AWS::EC2::InternetGateway: A VPC's way out to the external network.
AWS::EC2::NetworkInterface: A port on a subnet.
AWS::EC2::RouteTable: A router of a VPC.
AWS::EC2::SecurityGroup: Firewall rules for instances.
AWS::EC2::Subnet: A range of IP addresses in a VPC.
AWS::EC2::SubnetRouteTableAssociation: Puts a subnet behind a route table.
AWS::EC2::VPC: A private network with its router.
AWS::EC2::VPCGatewayAttachment: Connects a VPC to an internet gateway.
AWS::EC2::Volume: A disk of block storage.
AWS::EC2::VolumeAttachment: Attaches a disk to an instance.
AWS::ElasticLoadBalancing::LoadBalancer: A load balancer in front of instances.
AWS::IAM::AccessKey: A user's key and its secret.
AWS::IAM::User: A user that belongs to the stack.
AWS::RDS::DBInstance: A database server.
AWS::S3::Bucket: A bucket of object storage, which is a Swift container.
OS::Aodh::Alarm: An alarm on a meter's threshold.
OS::Aodh::CompositeAlarm: An alarm that joins several rules.
OS::Aodh::EventAlarm: An alarm that an event sets off.
OS::Aodh::GnocchiAggregationByMetricsAlarm: An alarm on several metrics taken together.
OS::Aodh::GnocchiAggregationByResourcesAlarm: An alarm on one metric over all that a query finds.
OS::Aodh::GnocchiResourcesAlarm: An alarm on one metric of one resource.
OS::Aodh::LBMemberHealthAlarm: An alarm on the health of a load balancer's members.
OS::Aodh::PrometheusAlarm: An alarm on a Prometheus query.
OS::Barbican::CertificateContainer: Keeps a TLS certificate together with its key and its chain.
OS::Barbican::GenericContainer: Keeps any secrets together.
OS::Barbican::Order: Has the key manager generate a key.
OS::Barbican::RSAContainer: Keeps an RSA key pair together.
OS::Barbican::Secret: A password, key or certificate in the key manager.
OS::Blazar::Host: Puts a compute host in the pool that can be reserved.
OS::Blazar::Lease: A reservation of hosts or instances for a time.
OS::Cinder::EncryptedVolumeType: Turns on encryption for a volume type.
OS::Cinder::QoSAssociation: Ties limits on disk traffic to volume types.
OS::Cinder::QoSSpecs: Limits on a volume's disk traffic.
OS::Cinder::Quota: A project's limits on block storage.
OS::Cinder::Volume: A disk of block storage, which outlives a server.
OS::Cinder::VolumeAttachment: Attaches a disk to a server.
OS::Cinder::VolumeType: A class of block storage.
OS::Designate::RecordSet: The DNS records of one name and type.
OS::Designate::Zone: A DNS zone.
OS::Glance::WebImage: A disk image that is imported from a web address.
OS::Heat::AccessPolicy: Names the resources that a stack's user may read.
OS::Heat::AutoScalingGroup: Copies of one resource, whose number policies change.
OS::Heat::CloudConfig: A cloud-init configuration, to give as user data.
OS::Heat::Delay: Waits for a time.
OS::Heat::DeployedServer: Stands for a machine that exists, so that software can be deployed to it.
OS::Heat::InstanceGroup: A fixed number of servers from one launch configuration.
OS::Heat::MultipartMime: Joins several scripts and cloud-init configurations into one user data.
OS::Heat::None: A placeholder, to turn a resource off.
OS::Heat::RandomString: A generated password or token.
OS::Heat::ResourceChain: Resources of several types with the same properties, one after another.
OS::Heat::ResourceGroup: A number of copies of one resource.
OS::Heat::ScalingPolicy: Grows or shrinks a scaling group when it is signalled.
OS::Heat::SoftwareComponent: Scripts for the steps of a server's life, such as create and delete.
OS::Heat::SoftwareConfig: A script with its inputs and outputs.
OS::Heat::SoftwareDeployment: Runs a software configuration on a server.
OS::Heat::SoftwareDeploymentGroup: Runs a software configuration on several servers.
OS::Heat::Stack: A stack in another region or cloud.
OS::Heat::StructuredConfig: A software configuration that is data, not a script.
OS::Heat::StructuredDeployment: Gives a structured configuration to a server.
OS::Heat::StructuredDeploymentGroup: Gives a structured configuration to several servers.
OS::Heat::SwiftSignal: Waits for signals that arrive through object storage.
OS::Heat::SwiftSignalHandle: The object storage address to which a guest signals.
OS::Heat::TestResource: Waits, fails or is replaced when told to, for trying things out.
OS::Heat::UpdateWaitConditionHandle: A wait condition handle that each update replaces.
OS::Heat::Value: A value that is worked out once and used in several places.
OS::Heat::WaitCondition: Waits until its handle has had enough signals.
OS::Heat::WaitConditionHandle: The address to which a guest signals that it is ready.
OS::Ironic::Port: A network card of a bare-metal node.
OS::Keystone::Domain: A name space for projects, users and groups.
OS::Keystone::Endpoint: An address of a service in the catalog.
OS::Keystone::Group: A group of users.
OS::Keystone::GroupRoleAssignment: Gives a group roles in projects or domains.
OS::Keystone::Project: A project, or tenant, which owns resources.
OS::Keystone::Region: A region of the catalog.
OS::Keystone::Role: A role that can be given to users and groups.
OS::Keystone::Service: A service in the catalog.
OS::Keystone::User: A user's account.
OS::Keystone::UserRoleAssignment: Gives a user roles in projects or domains.
OS::Magnum::Cluster: A Kubernetes cluster.
OS::Magnum::ClusterTemplate: The settings from which Kubernetes clusters are made.
OS::Manila::SecurityService: The LDAP, Kerberos or Active Directory that shares use.
OS::Manila::Share: A shared file system, such as NFS.
OS::Manila::ShareNetwork: The network on which shared file systems are served.
OS::Manila::ShareType: A class of shared file systems.
OS::Mistral::CronTrigger: Runs a workflow on a schedule.
OS::Mistral::ExternalResource: A resource whose steps are carried out by workflows.
OS::Mistral::Workflow: A workflow of tasks.
OS::Neutron::AddressScope: A space in which the addresses of subnet pools do not overlap.
OS::Neutron::ExtraRoute: One static route of a router.
OS::Neutron::ExtraRouteSet: Several static routes of a router.
OS::Neutron::Firewall: A firewall that applies a policy.
OS::Neutron::FirewallPolicy: An ordered list of firewall rules.
OS::Neutron::FirewallRule: One rule of a firewall policy.
OS::Neutron::FloatingIP: A public IP address from an external network.
OS::Neutron::FloatingIPAssociation: Ties a public IP address to a port.
OS::Neutron::FloatingIPPortForward: Forwards one TCP or UDP port of a public IP address.
OS::Neutron::FlowClassifier: Chooses the traffic that enters a port chain.
OS::Neutron::HealthMonitor: A health check of the retired LBaaS v1. Use Octavia's.
OS::Neutron::IKEPolicy: How a VPN's ends agree on keys.
OS::Neutron::IPsecPolicy: How a VPN's traffic is encrypted.
OS::Neutron::IPsecSiteConnection: A VPN tunnel to another site.
OS::Neutron::L2Gateway: Switch ports that bridge to a physical network.
OS::Neutron::L2GatewayConnection: Ties a network to a layer 2 gateway.
OS::Neutron::LoadBalancer: A load balancer of the retired LBaaS v1. Use Octavia's.
OS::Neutron::MeteringLabel: Counts the traffic through a project's routers.
OS::Neutron::MeteringRule: The addresses that a metering label counts.
OS::Neutron::Net: A virtual network.
OS::Neutron::NetworkGateway: A gateway from virtual networks to physical ones.
OS::Neutron::Pool: A pool of the retired LBaaS v1. Use Octavia's.
OS::Neutron::Port: A network interface with its IP addresses, which outlives a server.
OS::Neutron::PortChain: Steers traffic through a chain of service functions.
OS::Neutron::PortPair: The ports into and out of one service function.
OS::Neutron::PortPairGroup: Service functions that share traffic.
OS::Neutron::ProviderNet: A network that maps to a physical one, such as a VLAN.
OS::Neutron::QoSBandwidthLimitRule: The most bandwidth that a port may use.
OS::Neutron::QoSDscpMarkingRule: Marks the packets that leave a port.
OS::Neutron::QoSMinimumBandwidthRule: The bandwidth that a port is promised.
OS::Neutron::QoSMinimumPacketRateRule: The packet rate that a port is promised.
OS::Neutron::QoSPolicy: Rules on the quality of service of ports and networks.
OS::Neutron::Quota: A project's limits on networking.
OS::Neutron::RBACPolicy: Shares a network or a policy with another project.
OS::Neutron::Router: Routes between subnets, and is their gateway to an external network.
OS::Neutron::RouterGateway: The old way to give a router its external_gateway_info.
OS::Neutron::RouterInterface: Connects a subnet or a port to a router.
OS::Neutron::SecurityGroup: Firewall rules for ports and servers.
OS::Neutron::SecurityGroupRule: One firewall rule of a security group.
OS::Neutron::Segment: One layer 2 segment of a routed network.
OS::Neutron::Subnet: A range of IP addresses on a network, with its DHCP and DNS settings.
OS::Neutron::SubnetPool: The prefixes from which subnets take their ranges.
OS::Neutron::TaaS::TapFlow: A port whose traffic is mirrored.
OS::Neutron::TaaS::TapService: The port that receives mirrored traffic.
OS::Neutron::Trunk: Carries several networks as VLANs over one port.
OS::Neutron::VPNService: The VPN end on a router.
OS::Nova::Flavor: "A size of server: processors, memory and disk."
OS::Nova::FloatingIP: The old way to take a public IP address.
OS::Nova::FloatingIPAssociation: The old way to tie a public IP address to a server.
OS::Nova::HostAggregate: A group of compute hosts, which may be an availability zone.
OS::Nova::KeyPair: An SSH key for logging in to servers.
OS::Nova::Quota: A project's limits on servers, cores and memory.
OS::Nova::Server: A virtual machine (VM), or instance.
OS::Nova::ServerGroup: Keeps servers together or apart, by affinity or anti-affinity.
OS::Octavia::AvailabilityZone: A zone in which load balancers can be placed.
OS::Octavia::AvailabilityZoneProfile: A provider's settings for a zone of load balancers.
OS::Octavia::Flavor: A size of load balancer.
OS::Octavia::FlavorProfile: A provider's settings for a size of load balancer.
OS::Octavia::HealthMonitor: Checks that the members of a load balancer's pool answer.
OS::Octavia::L7Policy: Redirects or rejects a load balancer's HTTP requests.
OS::Octavia::L7Rule: What an HTTP request must match for a load balancer's policy to apply.
OS::Octavia::Listener: A port and a protocol on which a load balancer listens.
OS::Octavia::LoadBalancer: A load balancer, with its virtual IP address.
OS::Octavia::Pool: The back ends among which a load balancer spreads traffic.
OS::Octavia::PoolMember: One back end in a load balancer's pool.
OS::Octavia::Quota: A project's limits on load balancers.
OS::Swift::Container: A container, or bucket, of object storage.
OS::Trove::Cluster: A cluster of database servers.
OS::Trove::Instance: A managed database server.
OS::Zaqar::MistralTrigger: Runs a workflow for each message of a queue.
OS::Zaqar::Queue: A message queue.
OS::Zaqar::SignedQueueURL: An address through which a queue is used without credentials.
OS::Zaqar::Subscription: Passes a queue's messages on to a web address or by email.
OS::Zun::Container: An application container.
