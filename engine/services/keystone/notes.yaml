# What an operator should know about each type. A key lists type names, in which * is a wildcard.
OS::Keystone::User OS::Keystone::Group OS::Keystone::*RoleAssignment:
  - To name a user, group, project or role that a domain already has, write NAME{DOMAIN}, as in
    ann{staff}.
OS::Keystone::*RoleAssignment:
  - Deleting it revokes only the roles that the stack granted. A role that the user or the group
    already had stays.
OS::Keystone::User OS::Keystone::Group OS::Keystone::Project OS::Keystone::Role:
  - If a replacement needs the old object's name, the old one is renamed first.
OS::Keystone::User OS::Keystone::Group OS::Keystone::Project:
  - Keystone cannot put it into another domain, so a preview refuses a change of the domain.
OS::Keystone::Domain:
  - A domain is disabled and deleted only once it is empty, since Keystone would delete all that it
    holds.
OS::Keystone::Service:
  - A service that has endpoints is not deleted, since Keystone would delete them too.
OS::Keystone::Region:
  - A region that has regions below it is not deleted, since Keystone would delete them too.
AWS::IAM::User:
  - It makes a user with no role in the default domain, so it needs an admin.
  - LoginProfile is refused. Path, Groups and Policies have no effect.
AWS::IAM::AccessKey:
  - It makes an EC2 credential. That is enough for cfn-init and cfn-signal, but cfn-hup cannot fetch
    metadata with it.
