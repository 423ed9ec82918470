# What an operator should know about each type. A key lists type names, in which * is a wildcard.
AWS::EC2::VPC:
  - It makes a network, and a router of the same name. As in Heat, CidrBlock has no effect.
AWS::EC2::Subnet:
  - It makes a subnet, and attaches it to the VPC's router. As in Heat, AvailabilityZone has no
    effect.
AWS::EC2::RouteTable:
  - It makes a further router.
AWS::EC2::SubnetRouteTableAssociation:
  - It attaches the subnet to the route table's router. When it is deleted, the subnet goes back to
    the VPC's router.
AWS::EC2::InternetGateway:
  - It makes nothing in the cloud. The VPCGatewayAttachment sets the routers' gateways.
AWS::EC2::VPCGatewayAttachment:
  - It gives a gateway to each of the VPC's route tables in the same template. The cloud must have
    exactly one external network.
  - Unlike in Heat, a route table that is added or replaced later gets the gateway too.
AWS::EC2::NetworkInterface:
  - It makes a port. As in Heat, Description has no effect.
AWS::EC2::SecurityGroup:
  - A rule that has a CidrIp and no ports is created. Heat drops such a rule.
  - As in Heat, VpcId has no effect.
AWS::EC2::Instance:
  - PublicIp and the other address attributes all give the server's first address.
  - The guest's default account is named ec2-user.
  - As in Heat, SubnetId has no effect if NetworkInterfaces is given.
AWS::S3::Bucket:
  - A bucket is a Swift container.
  - Anybody may read a bucket that is PublicRead or PublicReadWrite, but Swift lets nobody write
    without a login. With any other setting, even AuthenticatedRead, only its project has access.
