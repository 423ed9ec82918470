BEGIN TRANSACTION;
CREATE TABLE about (
	"key" VARCHAR NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "about" VALUES('identity','ebd7ed3d6ad84ec1a385441495a53252');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE definitions (
	id VARCHAR NOT NULL, 
	contents TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "definitions" VALUES('9d46c6836dda6ab86f8d46dc086a66165ea97b2c8e1d1d917c29f2cf5eea7a7e','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  net:\n    type: OS::Neutron::Net\n    properties:\n      name: &id001\n        get_param: password\n  subnet:\n    type: OS::Neutron::Subnet\n    properties:\n      network:\n        get_resource: net\n      cidr: 10.1.0.0/24\n  port:\n    type: OS::Neutron::Port\n    properties:\n      network:\n        get_resource: net\n  web:\n    type: OS::Nova::Server\n    properties:\n      image: cirros\n      flavor: m1.small\n      user_data:\n        str_replace:\n          template: echo PW\n          params:\n            PW: *id001\n      name: *id001\n      metadata:\n        pw: *id001\n      networks:\n      - port:\n          get_resource: port\n  disks:\n    type: OS::Heat::ResourceGroup\n    properties:\n      count:\n        get_param: count\n      resource_def:\n        type: OS::Cinder::Volume\n        properties:\n          size: 10\n  site:\n    type: inner.yaml\n    properties:\n      given: *id001\n  token:\n    type: OS::Heat::RandomString\n    properties: {}\nparameters:\n  password:\n    type: string\n    hidden: true\n    default: canary-0f-the-state-default\n  count:\n    type: number\n    default: 1\noutputs:\n  echo:\n    value:\n      get_attr:\n      - site\n      - echo\n  token:\n    value:\n      get_attr:\n      - token\n      - value\n  address:\n    value:\n      get_attr:\n      - web\n      - first_address\n","/srv/stacks/inner.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  copy:\n    type: OS::Heat::Value\n    properties:\n      value:\n        get_param: given\nparameters:\n  given:\n    type: string\noutputs:\n  echo:\n    value:\n      get_attr:\n      - copy\n      - value\n"},"environments":[],"parameters":{"password":"canary-0f-the-state"},"secrets":{"password":["canary-0f-the-state","canary-0f-the-state-default"]},"stripped":["/srv/stacks/inner.yaml","/srv/stacks/main.yaml"]}');
INSERT INTO "definitions" VALUES('7d9fea1db2ac5e96d5e19ee633b2834ebdb895d2105910deed39b80edbd08cec','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  bad:\n    type: OS::Heat::TestResource\n    properties:\n      fail: true\n"},"environments":[],"parameters":{},"secrets":{},"stripped":["/srv/stacks/main.yaml"]}');
INSERT INTO "definitions" VALUES('c78ea8a0cd5c24cf9b501c8ad2a4bcc4b9ea2974ce4e485dbc1129ed28e9bea5','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  a:\n    type: OS::Heat::TestResource\n    properties: {}\n"},"environments":[],"parameters":{},"secrets":{},"stripped":["/srv/stacks/main.yaml"]}');
INSERT INTO "definitions" VALUES('9cd7f3d4ced6db2ac864f597e7403900f6bd18fb2105cf17cab128d2ef1b7697','{"template":"/srv/stacks/jobs.yaml","files":{"/srv/stacks/jobs.yaml":"var:\n  password: canary-0f-the-state\ntasks:\n- id: say\n  uses: ''@modules/shell''\n  spec:\n    run: echo ${{ var.password }}\n"},"environments":[],"parameters":{"var":{},"env":{},"folder":"/srv/stacks"},"secrets":{"":["canary-0f-the-state"]},"stripped":[]}');
INSERT INTO "definitions" VALUES('dbaddc75c58cfb0c27783f986cb52dfa323dcc38fdceac2609e3f53590ae652b','{"template":"/srv/stacks/cut.yaml","files":{"/srv/stacks/cut.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  slow:\n    type: OS::Heat::TestResource\n    properties:\n      action_wait_secs:\n        create: 600\n"},"environments":[],"parameters":{},"secrets":{},"stripped":["/srv/stacks/cut.yaml"]}');
CREATE TABLE events (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	time DOUBLE NOT NULL, 
	stack VARCHAR NOT NULL, 
	operation INTEGER NOT NULL, 
	resource TEXT, 
	status VARCHAR NOT NULL, 
	reason TEXT NOT NULL
);
INSERT INTO "events" VALUES(1,1798562777.58677,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(2,1.79856277759556818004e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'net','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(3,1.79856277759587383268e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'disks','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(4,1.79856277759628677363e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'site','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(5,1.79856277759712886808e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'token','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(6,1.79856277759744906429e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'token','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(7,1.79856277759977483746e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'disks/0','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(8,1.79856277760002303128e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'site/copy','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(9,1.79856277760021591189e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'site/copy','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(10,1.79856277760191726679e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'site','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(11,1.79856277761225533486e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'net','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(12,1.79856277761306095116e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'subnet','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(13,1.79856277761616849906e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'disks/0','CREATE_COMPLETE','10 GB');
INSERT INTO "events" VALUES(14,1.7985627776162252426e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'disks','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(15,1.79856277762091326709e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'subnet','CREATE_COMPLETE','10.1.0.0/24');
INSERT INTO "events" VALUES(16,1.79856277762135219572e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'port','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(17,1.79856277763845396038e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'port','CREATE_COMPLETE','10.1.0.2');
INSERT INTO "events" VALUES(18,1.79856277763945055013e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'web','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(19,1.79856277766942930225e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'web','CREATE_IN_PROGRESS','placed on cn1 cell 1');
INSERT INTO "events" VALUES(20,1798562777.6786,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'web','CREATE_COMPLETE','cn1 cell 1');
INSERT INTO "events" VALUES(21,1798562777.69351,'8c6591ef-5c09-416a-8ccb-788e48192e0a',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(22,1.79856277773847866062e+09,'8c6591ef-5c09-416a-8ccb-788e48192e0a',2,NULL,'PROTECT_COMPLETE','disks is protected');
INSERT INTO "events" VALUES(23,1.7985627778771314621e+09,'044f36da-3720-49b4-8ef1-f6951f55148b',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(24,1.79856277788413357731e+09,'044f36da-3720-49b4-8ef1-f6951f55148b',1,'bad','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(25,1.79856277788929963109e+09,'044f36da-3720-49b4-8ef1-f6951f55148b',1,'bad','CREATE_FAILED','the test resource bad failed, as it was told to');
INSERT INTO "events" VALUES(26,1.79856277789008760451e+09,'044f36da-3720-49b4-8ef1-f6951f55148b',1,NULL,'CREATE_FAILED','bad: the test resource bad failed, as it was told to');
INSERT INTO "events" VALUES(27,1.7985627779041075706e+09,'767c78d2-9253-4b14-8f82-b1c7bc3e6711',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(28,1.79856277791526603703e+09,'767c78d2-9253-4b14-8f82-b1c7bc3e6711',1,'a','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(29,1.79856277792127251628e+09,'767c78d2-9253-4b14-8f82-b1c7bc3e6711',1,'a','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(30,1.79856277792350673682e+09,'767c78d2-9253-4b14-8f82-b1c7bc3e6711',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(31,1.79856277795051145559e+09,'767c78d2-9253-4b14-8f82-b1c7bc3e6711',2,NULL,'DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(32,1.79856277796139287948e+09,'767c78d2-9253-4b14-8f82-b1c7bc3e6711',2,'a','DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(33,1.79856277796935176845e+09,'767c78d2-9253-4b14-8f82-b1c7bc3e6711',2,'a','DELETE_COMPLETE','');
INSERT INTO "events" VALUES(34,1.7985627779701390266e+09,'767c78d2-9253-4b14-8f82-b1c7bc3e6711',2,NULL,'DELETE_COMPLETE','');
INSERT INTO "events" VALUES(35,1.79856277815740203855e+09,'73a5d34a-680f-4aeb-9dc3-0addfa1c4550',1,NULL,'RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(36,1.79856277816074728963e+09,'73a5d34a-680f-4aeb-9dc3-0addfa1c4550',1,'say','RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(37,1.79856277816742038725e+09,'73a5d34a-680f-4aeb-9dc3-0addfa1c4550',1,'say','RUN_IN_PROGRESS','******');
INSERT INTO "events" VALUES(38,1.79856277816805720324e+09,'73a5d34a-680f-4aeb-9dc3-0addfa1c4550',1,'say','RUN_COMPLETE','');
INSERT INTO "events" VALUES(39,1.79856277816885185244e+09,'73a5d34a-680f-4aeb-9dc3-0addfa1c4550',1,NULL,'RUN_COMPLETE','');
INSERT INTO "events" VALUES(40,1.79856277996195268627e+09,'84d0ae45-d142-4588-ad62-0f5321952709',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(41,1.79856278001064157491e+09,'84d0ae45-d142-4588-ad62-0f5321952709',1,'slow','CREATE_IN_PROGRESS','');
CREATE TABLE heat_secrets (
	stack VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	cloud VARCHAR NOT NULL, 
	parameters TEXT NOT NULL, 
	contents TEXT NOT NULL, 
	PRIMARY KEY (stack)
);
CREATE TABLE leases (
	id VARCHAR NOT NULL, 
	expires DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE local_addresses (
	subnet VARCHAR NOT NULL, 
	address VARCHAR NOT NULL, 
	port VARCHAR NOT NULL, 
	PRIMARY KEY (subnet, address)
);
INSERT INTO "local_addresses" VALUES('0a7467b9-f510-428b-8908-3784f93e05d0','10.1.0.2','dd05846b-69c2-4acb-8b1d-98f4e6fdf676');
CREATE TABLE local_allocations (
	consumer VARCHAR NOT NULL, 
	provider VARCHAR NOT NULL, 
	resource_class VARCHAR NOT NULL, 
	amount BIGINT NOT NULL, 
	PRIMARY KEY (consumer, provider, resource_class)
);
INSERT INTO "local_allocations" VALUES('foreign','cn1-0','VCPU',2);
INSERT INTO "local_allocations" VALUES('1d4b8b20-3e30-4cff-b9ae-4f33898b40cf','cn1','DISK_GB',20);
INSERT INTO "local_allocations" VALUES('1d4b8b20-3e30-4cff-b9ae-4f33898b40cf','cn1-1','VCPU',1);
INSERT INTO "local_allocations" VALUES('1d4b8b20-3e30-4cff-b9ae-4f33898b40cf','cn1-1','MEMORY_MB',2048);
CREATE TABLE local_charges (
	object VARCHAR NOT NULL, 
	quota VARCHAR NOT NULL, 
	amount BIGINT NOT NULL, 
	PRIMARY KEY (object, quota)
);
INSERT INTO "local_charges" VALUES('ee783335-e014-55b1-acc6-f1448ca1271c','key_pairs',1);
INSERT INTO "local_charges" VALUES('b6cf9a9c-370f-5dec-b398-ce5dacaf08b0','security_groups',1);
INSERT INTO "local_charges" VALUES('2e1967f7-e55b-5663-acda-09a0ed6094f4','networks',1);
INSERT INTO "local_charges" VALUES('ced0b41f-c556-54a5-931e-86160c3bb823','subnets',1);
INSERT INTO "local_charges" VALUES('2c5516ca-44e3-57bb-8b58-d9fa4d26be8d','networks',1);
INSERT INTO "local_charges" VALUES('dbc7064e-2b08-580c-babd-2e99d4fc7750','subnets',1);
INSERT INTO "local_charges" VALUES('e4ba1cf1-7217-4297-ad5d-a2243310e3bd','networks',1);
INSERT INTO "local_charges" VALUES('535ed297-e9a6-4375-9aed-979d934888dc','volumes',1);
INSERT INTO "local_charges" VALUES('535ed297-e9a6-4375-9aed-979d934888dc','gigabytes',10);
INSERT INTO "local_charges" VALUES('0a7467b9-f510-428b-8908-3784f93e05d0','subnets',1);
INSERT INTO "local_charges" VALUES('dd05846b-69c2-4acb-8b1d-98f4e6fdf676','ports',1);
INSERT INTO "local_charges" VALUES('1d4b8b20-3e30-4cff-b9ae-4f33898b40cf','instances',1);
INSERT INTO "local_charges" VALUES('1d4b8b20-3e30-4cff-b9ae-4f33898b40cf','cores',1);
INSERT INTO "local_charges" VALUES('1d4b8b20-3e30-4cff-b9ae-4f33898b40cf','ram',2048);
CREATE TABLE local_ledger_revision (
	token VARCHAR NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "local_ledger_revision" VALUES('048279c553de45578fc2b8e4356e54b0');
CREATE TABLE local_links (
	holder VARCHAR NOT NULL, 
	target VARCHAR NOT NULL, 
	PRIMARY KEY (holder, target)
);
INSERT INTO "local_links" VALUES('local','default');
INSERT INTO "local_links" VALUES('ced0b41f-c556-54a5-931e-86160c3bb823','2e1967f7-e55b-5663-acda-09a0ed6094f4');
INSERT INTO "local_links" VALUES('dbc7064e-2b08-580c-babd-2e99d4fc7750','2c5516ca-44e3-57bb-8b58-d9fa4d26be8d');
INSERT INTO "local_links" VALUES('0a7467b9-f510-428b-8908-3784f93e05d0','e4ba1cf1-7217-4297-ad5d-a2243310e3bd');
INSERT INTO "local_links" VALUES('dd05846b-69c2-4acb-8b1d-98f4e6fdf676','b6cf9a9c-370f-5dec-b398-ce5dacaf08b0');
INSERT INTO "local_links" VALUES('dd05846b-69c2-4acb-8b1d-98f4e6fdf676','0a7467b9-f510-428b-8908-3784f93e05d0');
INSERT INTO "local_links" VALUES('dd05846b-69c2-4acb-8b1d-98f4e6fdf676','1d4b8b20-3e30-4cff-b9ae-4f33898b40cf');
INSERT INTO "local_links" VALUES('dd05846b-69c2-4acb-8b1d-98f4e6fdf676','e4ba1cf1-7217-4297-ad5d-a2243310e3bd');
CREATE TABLE local_objects (
	seq INTEGER NOT NULL, 
	id VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	token VARCHAR, 
	declared BOOLEAN NOT NULL, 
	fields TEXT NOT NULL, 
	PRIMARY KEY (seq), 
	UNIQUE (id)
);
INSERT INTO "local_objects" VALUES(1,'default','domain','Default',NULL,1,'{"id": "default", "name": "Default", "kind": "domain", "declared": true}');
INSERT INTO "local_objects" VALUES(3,'01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc','flavor','m1.small',NULL,1,'{"id": "01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc", "name": "m1.small", "is_public": true, "extra_specs": {}, "tenants": [], "vcpus": 1, "ram": 2048, "disk": 20, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}');
INSERT INTO "local_objects" VALUES(11,'29cb156d-55cd-5550-9a89-ffe420f370bd','image','cirros',NULL,1,'{"id": "29cb156d-55cd-5550-9a89-ffe420f370bd", "name": "cirros", "status": "active", "min_ram": 0, "min_disk": 0, "kind": "image", "declared": true}');
INSERT INTO "local_objects" VALUES(12,'ee783335-e014-55b1-acc6-f1448ca1271c','keypair','default',NULL,1,'{"id": "ee783335-e014-55b1-acc6-f1448ca1271c", "name": "default", "kind": "keypair", "declared": true}');
INSERT INTO "local_objects" VALUES(13,'b6cf9a9c-370f-5dec-b398-ce5dacaf08b0','security_group','default',NULL,1,'{"id": "b6cf9a9c-370f-5dec-b398-ce5dacaf08b0", "name": "default", "description": "", "stateful": true, "tenant_id": "local", "kind": "security_group", "declared": true}');
INSERT INTO "local_objects" VALUES(14,'6cca87a1-cb81-5743-8543-a1e0baa41714','volume_type','__DEFAULT__',NULL,1,'{"id": "6cca87a1-cb81-5743-8543-a1e0baa41714", "name": "__DEFAULT__", "multiattach": false, "kind": "volume_type", "declared": true}');
INSERT INTO "local_objects" VALUES(15,'local','project','local',NULL,1,'{"id": "local", "name": "local", "domain_id": "default", "enabled": true, "is_domain": false, "kind": "project", "declared": true, "parent_id": "default"}');
INSERT INTO "local_objects" VALUES(16,'88f500a9-c077-5169-bbe9-e1794edf0203','role','admin',NULL,1,'{"id": "88f500a9-c077-5169-bbe9-e1794edf0203", "name": "admin", "domain_id": null, "kind": "role", "declared": true}');
INSERT INTO "local_objects" VALUES(17,'2530d6e4-22b4-54bb-b1ad-496644cbb39a','role','member',NULL,1,'{"id": "2530d6e4-22b4-54bb-b1ad-496644cbb39a", "name": "member", "domain_id": null, "kind": "role", "declared": true}');
INSERT INTO "local_objects" VALUES(18,'da7d3ac1-f5b4-5cf5-9bb5-3b9826289ece','role','reader',NULL,1,'{"id": "da7d3ac1-f5b4-5cf5-9bb5-3b9826289ece", "name": "reader", "domain_id": null, "kind": "role", "declared": true}');
INSERT INTO "local_objects" VALUES(19,'2e1967f7-e55b-5663-acda-09a0ed6094f4','network','public',NULL,1,'{"id": "2e1967f7-e55b-5663-acda-09a0ed6094f4", "name": "public", "status": "ACTIVE", "admin_state_up": true, "shared": false, "router:external": true, "port_security_enabled": true, "mtu": 1500, "tenant_id": "local", "tags": [], "default": false, "kind": "network", "declared": true}');
INSERT INTO "local_objects" VALUES(20,'ced0b41f-c556-54a5-931e-86160c3bb823','subnet','public-subnet',NULL,1,'{"id": "ced0b41f-c556-54a5-931e-86160c3bb823", "name": "public-subnet", "ip_version": 4, "enable_dhcp": true, "dns_nameservers": [], "host_routes": [], "tenant_id": "local", "tags": [], "cidr": "203.0.113.0/24", "network_id": "2e1967f7-e55b-5663-acda-09a0ed6094f4", "routed": false, "kind": "subnet", "declared": true, "gateway_ip": "203.0.113.1", "allocation_pools": [{"start": "203.0.113.2", "end": "203.0.113.254"}]}');
INSERT INTO "local_objects" VALUES(21,'2c5516ca-44e3-57bb-8b58-d9fa4d26be8d','network','private',NULL,1,'{"id": "2c5516ca-44e3-57bb-8b58-d9fa4d26be8d", "name": "private", "status": "ACTIVE", "admin_state_up": true, "shared": false, "router:external": false, "port_security_enabled": true, "mtu": 1500, "tenant_id": "local", "tags": [], "default": true, "kind": "network", "declared": true}');
INSERT INTO "local_objects" VALUES(22,'dbc7064e-2b08-580c-babd-2e99d4fc7750','subnet','private-subnet',NULL,1,'{"id": "dbc7064e-2b08-580c-babd-2e99d4fc7750", "name": "private-subnet", "ip_version": 4, "enable_dhcp": true, "dns_nameservers": [], "host_routes": [], "tenant_id": "local", "tags": [], "cidr": "10.0.0.0/24", "network_id": "2c5516ca-44e3-57bb-8b58-d9fa4d26be8d", "routed": true, "kind": "subnet", "declared": true, "gateway_ip": "10.0.0.1", "allocation_pools": [{"start": "10.0.0.2", "end": "10.0.0.254"}]}');
INSERT INTO "local_objects" VALUES(23,'e4ba1cf1-7217-4297-ad5d-a2243310e3bd','network','canary-0f-the-state','1995da20a0dd42b7b24d14a4e458b419',0,'{"id": "e4ba1cf1-7217-4297-ad5d-a2243310e3bd", "name": "canary-0f-the-state", "status": "ACTIVE", "admin_state_up": true, "shared": false, "router:external": false, "port_security_enabled": true, "mtu": 1500, "tenant_id": "local", "tags": [], "kind": "network"}');
INSERT INTO "local_objects" VALUES(24,'535ed297-e9a6-4375-9aed-979d934888dc','volume','shop-disks-0-b343f64b','b44502ae06624544965d50a84ce8a930',0,'{"id": "535ed297-e9a6-4375-9aed-979d934888dc", "name": "shop-disks-0-b343f64b", "attachments": [], "availability_zone": null, "description": null, "encrypted": false, "metadata": {}, "multiattach": false, "snapshot_id": null, "source_volid": null, "volume_type": "__DEFAULT__", "size": 10, "kind": "volume", "bootable": "false", "created_at": "2026-12-29T16:46:17.605550"}');
INSERT INTO "local_objects" VALUES(25,'0a7467b9-f510-428b-8908-3784f93e05d0','subnet','shop-subnet-e1640653','b5bda283081c49599738779d3d9d76d1',0,'{"id": "0a7467b9-f510-428b-8908-3784f93e05d0", "name": "shop-subnet-e1640653", "ip_version": 4, "enable_dhcp": true, "dns_nameservers": [], "host_routes": [], "tenant_id": "local", "tags": [], "cidr": "10.1.0.0/24", "network_id": "e4ba1cf1-7217-4297-ad5d-a2243310e3bd", "kind": "subnet", "gateway_ip": "10.1.0.1", "allocation_pools": [{"start": "10.1.0.2", "end": "10.1.0.254"}]}');
INSERT INTO "local_objects" VALUES(26,'dd05846b-69c2-4acb-8b1d-98f4e6fdf676','port','shop-port-6a8156ff','4e2e44304d24459d9915de9bc9aad633',0,'{"id": "dd05846b-69c2-4acb-8b1d-98f4e6fdf676", "name": "shop-port-6a8156ff", "admin_state_up": true, "device_id": "1d4b8b20-3e30-4cff-b9ae-4f33898b40cf", "device_owner": "compute:nova", "allowed_address_pairs": [], "binding:vnic_type": "normal", "tenant_id": "local", "tags": [], "network_id": "e4ba1cf1-7217-4297-ad5d-a2243310e3bd", "kind": "port", "mac_address": "fa:16:3e:dd:05:84", "port_security_enabled": true, "security_groups": ["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"], "fixed_ips": [{"subnet_id": "0a7467b9-f510-428b-8908-3784f93e05d0", "ip_address": "10.1.0.2"}]}');
INSERT INTO "local_objects" VALUES(27,'1d4b8b20-3e30-4cff-b9ae-4f33898b40cf','server','canary-0f-the-state','b3243e3f79ff4a0193ccb5b6a4176aeb',0,'{"id": "1d4b8b20-3e30-4cff-b9ae-4f33898b40cf", "name": "canary-0f-the-state", "status": "ACTIVE", "metadata": {"pw": "canary-0f-the-state"}, "tags": [], "security_groups": [], "scheduler_hints": {}, "block_device_mapping_v2": [], "key_name": null, "accessIPv4": "", "accessIPv6": "", "tenant_id": "local", "ports": ["dd05846b-69c2-4acb-8b1d-98f4e6fdf676"], "volumes": [], "kind": "server", "flavor": {"id": "01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc", "name": "m1.small", "is_public": true, "extra_specs": {}, "tenants": [], "vcpus": 1, "ram": 2048, "disk": 20, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}, "image": {"id": "29cb156d-55cd-5550-9a89-ffe420f370bd"}, "requested_zone": null, "availability_zone": "nova", "instance_name": "instance-1d4b8b20", "host": "cn1", "cells": [1]}');
CREATE TABLE local_providers (
	name VARCHAR NOT NULL, 
	position INTEGER NOT NULL, 
	parent VARCHAR, 
	root VARCHAR NOT NULL, 
	generation BIGINT NOT NULL, 
	traits JSON NOT NULL, 
	aggregates JSON NOT NULL, 
	inventories JSON NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "local_providers" VALUES('cn1',0,NULL,'cn1',1,'[]','[]','{"DISK_GB": 1000}');
INSERT INTO "local_providers" VALUES('cn1-0',1,'cn1','cn1',0,'["HW_NUMA_ROOT"]','[]','{"VCPU": 8, "MEMORY_MB": 16384}');
INSERT INTO "local_providers" VALUES('cn1-1',2,'cn1','cn1',1,'["HW_NUMA_ROOT"]','[]','{"VCPU": 8, "MEMORY_MB": 16384}');
CREATE TABLE local_settings (
	"key" VARCHAR NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "local_settings" VALUES('consumers','["foreign"]');
INSERT INTO "local_settings" VALUES('quotas','{}');
INSERT INTO "local_settings" VALUES('used_elsewhere','{}');
INSERT INTO "local_settings" VALUES('consumer_facts','{}');
INSERT INTO "local_settings" VALUES('policy','"spread"');
INSERT INTO "local_settings" VALUES('latency','0');
INSERT INTO "local_settings" VALUES('faults','[]');
INSERT INTO "local_settings" VALUES('built_in','null');
CREATE TABLE messages (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	lease VARCHAR NOT NULL, 
	contents TEXT NOT NULL
);
CREATE TABLE operations (
	stack VARCHAR NOT NULL, 
	number INTEGER NOT NULL, 
	action VARCHAR NOT NULL, 
	status VARCHAR NOT NULL, 
	operator VARCHAR NOT NULL, 
	lease VARCHAR, 
	definition VARCHAR, 
	rehearse BOOLEAN NOT NULL, 
	started DOUBLE NOT NULL, 
	finished DOUBLE, 
	done INTEGER NOT NULL, 
	total INTEGER NOT NULL, 
	failure TEXT, 
	job VARCHAR, 
	PRIMARY KEY (stack, number)
);
INSERT INTO "operations" VALUES('8c6591ef-5c09-416a-8ccb-788e48192e0a',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'9d46c6836dda6ab86f8d46dc086a66165ea97b2c8e1d1d917c29f2cf5eea7a7e',0,1.79856277758462047575e+09,1.79856277769351792332e+09,9,9,NULL,NULL);
INSERT INTO "operations" VALUES('8c6591ef-5c09-416a-8ccb-788e48192e0a',2,'protect','PROTECT_COMPLETE','operator@workstation',NULL,NULL,0,1.79856277773295569416e+09,1.79856277773848104474e+09,0,0,NULL,NULL);
INSERT INTO "operations" VALUES('044f36da-3720-49b4-8ef1-f6951f55148b',1,'create','CREATE_FAILED','operator@workstation',NULL,'7d9fea1db2ac5e96d5e19ee633b2834ebdb895d2105910deed39b80edbd08cec',0,1.79856277787670564656e+09,1.79856277789009356493e+09,0,1,'{"resource": "bad", "reason": "the test resource bad failed, as it was told to", "file": "/srv/stacks/main.yaml", "line": 3}',NULL);
INSERT INTO "operations" VALUES('767c78d2-9253-4b14-8f82-b1c7bc3e6711',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'c78ea8a0cd5c24cf9b501c8ad2a4bcc4b9ea2974ce4e485dbc1129ed28e9bea5',0,1.79856277790360784534e+09,1.79856277792351293559e+09,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('767c78d2-9253-4b14-8f82-b1c7bc3e6711',2,'delete','DELETE_COMPLETE','operator@workstation',NULL,NULL,0,1.79856277794987511639e+09,1.79856277797014427188e+09,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('73a5d34a-680f-4aeb-9dc3-0addfa1c4550',1,'run','RUN_COMPLETE','operator@workstation',NULL,'9cd7f3d4ced6db2ac864f597e7403900f6bd18fb2105cf17cab128d2ef1b7697',0,1.79856277815687060355e+09,1.79856277816885662076e+09,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('84d0ae45-d142-4588-ad62-0f5321952709',1,'create','CREATE_IN_PROGRESS','operator@workstation','959f54e58a364b199b49812ebb881dd1','dbaddc75c58cfb0c27783f986cb52dfa323dcc38fdceac2609e3f53590ae652b',0,1.79856277995621776583e+09,NULL,0,1,NULL,NULL);
CREATE TABLE plans (
	id VARCHAR NOT NULL, 
	created DOUBLE NOT NULL, 
	contents TEXT NOT NULL, 
	stack VARCHAR, 
	PRIMARY KEY (id)
);
INSERT INTO "plans" VALUES('69931096-4238-4a2e-83b6-e85fc3bf53ed',1.79856277786309933655e+09,'{"id": "69931096-4238-4a2e-83b6-e85fc3bf53ed", "stack": "shop", "action": "update", "changes": [{"resource": "net", "type": "OS::Neutron::Net", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "name"}, "diff": [{"property": "name", "before": "******", "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": []}, {"resource": "subnet", "type": "OS::Neutron::Subnet", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": ["net"], "container": false, "deferred": false, "deletion_policy": null, "note": "10.1.0.0/24", "losses": []}, {"resource": "port", "type": "OS::Neutron::Port", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": ["net", "subnet"], "container": false, "deferred": false, "deletion_policy": null, "note": "10.1.0.2", "losses": []}, {"resource": "web", "type": "OS::Nova::Server", "action": "replace", "certain": true, "effects": ["data-loss", "downtime"], "cause": {"kind": "property", "name": "user_data"}, "diff": [{"property": "metadata", "before": {"pw": "******"}, "after": {"pw": "******"}}, {"property": "name", "before": "******", "after": "******"}, {"property": "user_data", "before": "******", "after": "******"}], "requires": ["port"], "container": false, "deferred": false, "deletion_policy": "Delete", "note": "cn1 cell 1 \u2192 cn1 cell 0", "losses": []}, {"resource": "disks", "type": "OS::Heat::ResourceGroup", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "count"}, "diff": [{"property": "count", "before": 1, "after": 2}], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": "1 member", "losses": []}, {"resource": "disks/0", "type": "OS::Cinder::Volume", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "10 GB", "losses": []}, {"resource": "disks/1", "type": "OS::Cinder::Volume", "action": "create", "certain": true, "effects": [], "cause": null, "diff": [{"property": "metadata", "before": null, "after": {}}, {"property": "multiattach", "before": null, "after": false}, {"property": "size", "before": null, "after": 10}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": []}, {"resource": "site", "type": "inner.yaml", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "given"}, "diff": [{"property": "given", "before": "******", "after": "******"}], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": "", "losses": []}, {"resource": "site/copy", "type": "OS::Heat::Value", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "value"}, "diff": [{"property": "value", "before": "******", "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": []}, {"resource": "token", "type": "OS::Heat::RandomString", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": []}], "fit": {"verdict": "fits", "reasons": [], "placements": {"web": {"cn1": {"DISK_GB": 20}, "cn1-0": {"VCPU": 1, "MEMORY_MB": 2048}}}, "usage": [{"provider": "cn1", "host": "cn1", "resource_class": "DISK_GB", "capacity": 1000, "before": 20, "peak": 40, "after": 20, "cell": null}, {"provider": "cn1-0", "host": "cn1", "resource_class": "VCPU", "capacity": 8, "before": 2, "peak": 3, "after": 3, "cell": 0}, {"provider": "cn1-0", "host": "cn1", "resource_class": "MEMORY_MB", "capacity": 16384, "before": 0, "peak": 2048, "after": 2048, "cell": 0}, {"provider": "cn1-1", "host": "cn1", "resource_class": "VCPU", "capacity": 8, "before": 1, "peak": 1, "after": 0, "cell": 1}, {"provider": "cn1-1", "host": "cn1", "resource_class": "MEMORY_MB", "capacity": 16384, "before": 2048, "peak": 2048, "after": 0, "cell": 1}]}, "warnings": [], "refusals": [], "_basis": {"stack_id": "8c6591ef-5c09-416a-8ccb-788e48192e0a", "revision": 2, "cloud": "local", "definition": {"template": "/srv/stacks/main.yaml", "files": {"/srv/stacks/main.yaml": "heat_template_version: ''2021-04-16''\nresources:\n  net:\n    type: OS::Neutron::Net\n    properties:\n      name: &id001\n        get_param: password\n  subnet:\n    type: OS::Neutron::Subnet\n    properties:\n      network:\n        get_resource: net\n      cidr: 10.1.0.0/24\n  port:\n    type: OS::Neutron::Port\n    properties:\n      network:\n        get_resource: net\n  web:\n    type: OS::Nova::Server\n    properties:\n      image: cirros\n      flavor: m1.small\n      user_data:\n        str_replace:\n          template: echo PW\n          params:\n            PW: *id001\n      name: *id001\n      metadata:\n        pw: *id001\n      networks:\n      - port:\n          get_resource: port\n  disks:\n    type: OS::Heat::ResourceGroup\n    properties:\n      count:\n        get_param: count\n      resource_def:\n        type: OS::Cinder::Volume\n        properties:\n          size: 10\n  site:\n    type: inner.yaml\n    properties:\n      given: *id001\n  token:\n    type: OS::Heat::RandomString\n    properties: {}\nparameters:\n  password:\n    type: string\n    hidden: true\n    default: canary-0f-the-state-default\n  count:\n    type: number\n    default: 1\noutputs:\n  echo:\n    value:\n      get_attr:\n      - site\n      - echo\n  token:\n    value:\n      get_attr:\n      - token\n      - value\n  address:\n    value:\n      get_attr:\n      - web\n      - first_address\n", "/srv/stacks/inner.yaml": "heat_template_version: ''2021-04-16''\nresources:\n  copy:\n    type: OS::Heat::Value\n    properties:\n      value:\n        get_param: given\nparameters:\n  given:\n    type: string\noutputs:\n  echo:\n    value:\n      get_attr:\n      - copy\n      - value\n"}, "environments": [], "parameters": {"password": "canary-0f-the-state-2", "count": 2}, "secrets": {"password": ["canary-0f-the-state", "canary-0f-the-state-2", "canary-0f-the-state-default"]}, "stripped": ["/srv/stacks/inner.yaml", "/srv/stacks/main.yaml"]}, "rehearse": false, "capacity_revision": "048279c553de45578fc2b8e4356e54b0 {}", "refresh": false, "observations": {}, "chosen": {"net": "1995da20a0dd42b7b24d14a4e458b419", "subnet": "b5bda283081c49599738779d3d9d76d1", "port": "4e2e44304d24459d9915de9bc9aad633", "web": "b3243e3f79ff4a0193ccb5b6a4176aeb", "disks": "ec55a51883694b82aa4c5dad5139ca9e", "disks/0": "b44502ae06624544965d50a84ce8a930", "site": "8e0cfed4d5104f1591a3fd6807cfe37e", "site/copy": "5334158d73bd4b9eb7a6de26f0819788", "token": "bec33ebdf95c4956aa810cd5c8bcc9cc"}, "doomed": ["b3243e3f79ff4a0193ccb5b6a4176aeb"], "lost": [], "spared": [], "forced": {}, "adopted": {}, "protects": [], "spots": {"web": {"allocation": {"cn1": {"DISK_GB": 20}, "cn1-0": {"VCPU": 1, "MEMORY_MB": 2048}}, "host": "cn1", "cells": [0]}}, "waits_for": {}, "undoes": null, "tasks": null, "signal_url": null, "scaling": null, "heat": null}, "parameters": [{"property": "password", "before": "******", "after": "******"}, {"property": "count", "before": 1, "after": 2}], "outputs": [{"property": "echo", "before": "******", "after": "******"}, {"property": "address", "before": "******", "after": {"unknown": true}}]}','shop');
CREATE TABLE receipts (
	lease VARCHAR NOT NULL, 
	id VARCHAR NOT NULL, 
	PRIMARY KEY (lease, id), 
	FOREIGN KEY(lease) REFERENCES leases (id) ON DELETE CASCADE
);
CREATE TABLE resources (
	token VARCHAR NOT NULL, 
	stack VARCHAR NOT NULL, 
	stamp BIGINT NOT NULL, 
	path TEXT NOT NULL, 
	object TEXT, 
	facts TEXT NOT NULL, 
	contents TEXT NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "resources" VALUES('bec33ebdf95c4956aa810cd5c8bcc9cc','8c6591ef-5c09-416a-8ccb-788e48192e0a',2,'token','e8be7594-a161-4ffa-a4d4-afe8849fac03','{"type":"OS::Heat::RandomString","label":"OS::Heat::RandomString","position":8,"status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":48,"started":1798562777.597124,"finished":1798562777.5974457,"created_by":1,"built":true}','{"properties":{"character_classes":[{"class":"lettersdigits","min":1}],"length":32},"attributes":{"value":{"\u0000secret":"nfi9ak4aRvlTz0iGPxp2cBQF2vV8mqEz"}},"data":{"value":{"\u0000secret":"nfi9ak4aRvlTz0iGPxp2cBQF2vV8mqEz"}}}');
INSERT INTO "resources" VALUES('5334158d73bd4b9eb7a6de26f0819788','8c6591ef-5c09-416a-8ccb-788e48192e0a',3,'site/copy','66f20d3e-f1bd-420e-9344-521bc0667758','{"type":"OS::Heat::Value","label":"OS::Heat::Value","parent":"8e0cfed4d5104f1591a3fd6807cfe37e","position":7,"status":"CREATE_COMPLETE","file":"/srv/stacks/inner.yaml","line":3,"started":1798562777.6000173,"finished":1798562777.6002119,"created_by":1,"built":true}','{"properties":{"value":{"\u0000secret":"canary-0f-the-state"}},"attributes":{"value":{"\u0000secret":"canary-0f-the-state"}}}');
INSERT INTO "resources" VALUES('8e0cfed4d5104f1591a3fd6807cfe37e','8c6591ef-5c09-416a-8ccb-788e48192e0a',4,'site','ca5a9caf-fa69-4682-9ae0-8ed66e87b048','{"type":"template","label":"inner.yaml","container":true,"position":6,"status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":44,"started":1798562777.5962825,"finished":1798562777.6019127,"created_by":1,"built":true}','{"properties":{"given":{"\u0000secret":"canary-0f-the-state"}},"attributes":{"OS::reference":"arn:openstack:heat::local:stacks/shop-site-d9b7c9e5cdbe/ca5a9caf-fa69-4682-9ae0-8ed66e87b048"},"data":{"parameters":{"given":{"\u0000secret":"canary-0f-the-state"}},"stack_name":"shop-site-d9b7c9e5cdbe"}}');
INSERT INTO "resources" VALUES('1995da20a0dd42b7b24d14a4e458b419','8c6591ef-5c09-416a-8ccb-788e48192e0a',4,'net','e4ba1cf1-7217-4297-ad5d-a2243310e3bd','{"type":"OS::Neutron::Net","label":"OS::Neutron::Net","status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":3,"started":1798562777.5955617,"finished":1798562777.6122513,"created_by":1,"built":true}','{"properties":{"admin_state_up":true,"name":{"\u0000secret":"canary-0f-the-state"},"shared":false,"value_specs":{}},"attributes":{"admin_state_up":true,"l2_adjacency":null,"mtu":1500,"name":{"\u0000secret":"canary-0f-the-state"},"port_security_enabled":true,"qos_policy_id":null,"segments":null,"status":"ACTIVE","subnets":[],"tenant_id":"local","show":{"id":"e4ba1cf1-7217-4297-ad5d-a2243310e3bd","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":[]}}}');
INSERT INTO "resources" VALUES('b44502ae06624544965d50a84ce8a930','8c6591ef-5c09-416a-8ccb-788e48192e0a',5,'disks/0','535ed297-e9a6-4375-9aed-979d934888dc','{"type":"OS::Cinder::Volume","label":"OS::Cinder::Volume","parent":"ec55a51883694b82aa4c5dad5139ca9e","position":5,"status":"CREATE_COMPLETE","reason":"10 GB","summary":"10 GB","file":"/srv/stacks/main.yaml","line":41,"started":1798562777.5997698,"finished":1798562777.6161656,"created_by":1,"built":true}','{"properties":{"metadata":{},"multiattach":false,"size":10},"attributes":{"attachments":"[]","attachments_list":[],"availability_zone":"nova","bootable":"false","created_at":"2026-12-29T16:46:17.605550","display_description":null,"display_name":"shop-disks-0-b343f64b","encrypted":"False","metadata":"{}","metadata_values":{},"multiattach":false,"size":"10","snapshot_id":"None","source_volid":"None","status":"available","volume_type":"__DEFAULT__","show":{"id":"535ed297-e9a6-4375-9aed-979d934888dc","name":"shop-disks-0-b343f64b","attachments":[],"availability_zone":"nova","description":null,"encrypted":false,"metadata":{},"multiattach":false,"snapshot_id":null,"source_volid":null,"volume_type":"__DEFAULT__","size":10,"kind":"volume","bootable":"false","created_at":"2026-12-29T16:46:17.605550","status":"available"}},"data":{"default_name":"shop-disks-0-b343f64b"}}');
INSERT INTO "resources" VALUES('ec55a51883694b82aa4c5dad5139ca9e','8c6591ef-5c09-416a-8ccb-788e48192e0a',5,'disks','a73f8336-b6d8-4ce9-88e7-ba2642cf1bd6','{"type":"OS::Heat::ResourceGroup","label":"OS::Heat::ResourceGroup","container":true,"position":4,"status":"CREATE_COMPLETE","summary":"1 member","file":"/srv/stacks/main.yaml","line":35,"started":1798562777.5958676,"finished":1798562777.6162236,"created_by":1,"built":true}','{"properties":{"count":1,"index_var":"%index%","removal_policies":[],"removal_policies_mode":"append","resource_def":{"properties":{"size":10},"type":"OS::Cinder::Volume"}},"attributes":{"OS::reference":"a73f8336-b6d8-4ce9-88e7-ba2642cf1bd6"},"data":{"removed":[],"stack_name":"shop-disks-160537934c63"}}');
INSERT INTO "resources" VALUES('b5bda283081c49599738779d3d9d76d1','8c6591ef-5c09-416a-8ccb-788e48192e0a',5,'subnet','0a7467b9-f510-428b-8908-3784f93e05d0','{"type":"OS::Neutron::Subnet","label":"OS::Neutron::Subnet","position":1,"status":"CREATE_COMPLETE","reason":"10.1.0.0/24","summary":"10.1.0.0/24","file":"/srv/stacks/main.yaml","line":8,"requires":["net"],"started":1798562777.6130564,"finished":1798562777.6209104,"created_by":1,"built":true}','{"properties":{"cidr":"10.1.0.0/24","dns_nameservers":[],"enable_dhcp":true,"ip_version":4,"network":"e4ba1cf1-7217-4297-ad5d-a2243310e3bd","value_specs":{}},"attributes":{"allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}],"cidr":"10.1.0.0/24","dns_nameservers":[],"enable_dhcp":true,"gateway_ip":"10.1.0.1","host_routes":[],"ip_version":4,"name":"shop-subnet-e1640653","network_id":"e4ba1cf1-7217-4297-ad5d-a2243310e3bd","tenant_id":"local","show":{"id":"0a7467b9-f510-428b-8908-3784f93e05d0","name":"shop-subnet-e1640653","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"cidr":"10.1.0.0/24","network_id":"e4ba1cf1-7217-4297-ad5d-a2243310e3bd","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}},"data":{"default_name":"shop-subnet-e1640653"}}');
INSERT INTO "resources" VALUES('4e2e44304d24459d9915de9bc9aad633','8c6591ef-5c09-416a-8ccb-788e48192e0a',6,'port','dd05846b-69c2-4acb-8b1d-98f4e6fdf676','{"type":"OS::Neutron::Port","label":"OS::Neutron::Port","position":2,"status":"CREATE_COMPLETE","reason":"10.1.0.2","summary":"10.1.0.2","file":"/srv/stacks/main.yaml","line":14,"requires":["net","subnet"],"started":1798562777.6213498,"finished":1798562777.6384497,"created_by":1,"built":true}','{"properties":{"admin_state_up":true,"binding:vnic_type":"normal","device_id":"","device_owner":"","network":"e4ba1cf1-7217-4297-ad5d-a2243310e3bd","no_fixed_ips":false,"replacement_policy":"AUTO","value_specs":{}},"attributes":{"admin_state_up":true,"allowed_address_pairs":[],"device_id":"","device_owner":"","dns_assignment":null,"fixed_ips":[{"subnet_id":"0a7467b9-f510-428b-8908-3784f93e05d0","ip_address":"10.1.0.2"}],"mac_address":"fa:16:3e:dd:05:84","name":"shop-port-6a8156ff","network":{"id":"e4ba1cf1-7217-4297-ad5d-a2243310e3bd","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["0a7467b9-f510-428b-8908-3784f93e05d0"]},"network_id":"e4ba1cf1-7217-4297-ad5d-a2243310e3bd","port_security_enabled":true,"propagate_uplink_status":null,"qos_policy_id":null,"security_groups":["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"],"status":"DOWN","subnets":[{"id":"0a7467b9-f510-428b-8908-3784f93e05d0","name":"shop-subnet-e1640653","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"cidr":"10.1.0.0/24","network_id":"e4ba1cf1-7217-4297-ad5d-a2243310e3bd","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"tenant_id":"local","show":{"id":"dd05846b-69c2-4acb-8b1d-98f4e6fdf676","name":"shop-port-6a8156ff","admin_state_up":true,"device_id":"","device_owner":"","allowed_address_pairs":[],"binding:vnic_type":"normal","tenant_id":"local","tags":[],"network_id":"e4ba1cf1-7217-4297-ad5d-a2243310e3bd","kind":"port","mac_address":"fa:16:3e:dd:05:84","port_security_enabled":true,"security_groups":["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"],"fixed_ips":[{"subnet_id":"0a7467b9-f510-428b-8908-3784f93e05d0","ip_address":"10.1.0.2"}],"status":"DOWN"}},"data":{"default_name":"shop-port-6a8156ff"}}');
INSERT INTO "resources" VALUES('b3243e3f79ff4a0193ccb5b6a4176aeb','8c6591ef-5c09-416a-8ccb-788e48192e0a',7,'web','1d4b8b20-3e30-4cff-b9ae-4f33898b40cf','{"type":"OS::Nova::Server","label":"OS::Nova::Server","position":3,"status":"CREATE_COMPLETE","reason":"cn1 cell 1","summary":"cn1 cell 1","file":"/srv/stacks/main.yaml","line":19,"requires":["port"],"started":1798562777.6394475,"finished":1798562777.678596,"created_by":1,"built":true}','{"properties":{"deployment_swift_data":{},"flavor":"m1.small","flavor_update_policy":"RESIZE","image":"cirros","image_update_policy":"REBUILD","metadata":{"pw":{"\u0000secret":"canary-0f-the-state"}},"name":{"\u0000secret":"canary-0f-the-state"},"networks":[{"port":"dd05846b-69c2-4acb-8b1d-98f4e6fdf676"}],"personality":{},"security_groups":[],"software_config_transport":"POLL_SERVER_CFN","user_data":{"\u0000secret":"echo canary-0f-the-state"},"user_data_format":"HEAT_CFNTOOLS","user_data_update_policy":"REPLACE"},"attributes":{"accessIPv4":"","accessIPv6":"","addresses":{"\u0000secret":{"canary-0f-the-state":[{"addr":"10.1.0.2","version":4,"OS-EXT-IPS-MAC:mac_addr":"fa:16:3e:dd:05:84","OS-EXT-IPS:type":"fixed","port":"dd05846b-69c2-4acb-8b1d-98f4e6fdf676","subnets":[{"id":"0a7467b9-f510-428b-8908-3784f93e05d0","name":"shop-subnet-e1640653","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"cidr":"10.1.0.0/24","network_id":"e4ba1cf1-7217-4297-ad5d-a2243310e3bd","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"network":{"id":"e4ba1cf1-7217-4297-ad5d-a2243310e3bd","name":"canary-0f-the-state","status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["0a7467b9-f510-428b-8908-3784f93e05d0"]}}],"e4ba1cf1-7217-4297-ad5d-a2243310e3bd":[{"addr":"10.1.0.2","version":4,"OS-EXT-IPS-MAC:mac_addr":"fa:16:3e:dd:05:84","OS-EXT-IPS:type":"fixed","port":"dd05846b-69c2-4acb-8b1d-98f4e6fdf676","subnets":[{"id":"0a7467b9-f510-428b-8908-3784f93e05d0","name":"shop-subnet-e1640653","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"cidr":"10.1.0.0/24","network_id":"e4ba1cf1-7217-4297-ad5d-a2243310e3bd","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"network":{"id":"e4ba1cf1-7217-4297-ad5d-a2243310e3bd","name":"canary-0f-the-state","status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["0a7467b9-f510-428b-8908-3784f93e05d0"]}}]}},"console_urls":{},"first_address":"10.1.0.2","instance_name":"instance-1d4b8b20","name":{"\u0000secret":"canary-0f-the-state"},"networks":{"\u0000secret":{"canary-0f-the-state":["10.1.0.2"],"e4ba1cf1-7217-4297-ad5d-a2243310e3bd":["10.1.0.2"]}},"os_collect_config":{},"tags":[],"show":{"id":"1d4b8b20-3e30-4cff-b9ae-4f33898b40cf","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","metadata":{"pw":{"\u0000secret":"canary-0f-the-state"}},"tags":[],"security_groups":[],"scheduler_hints":{},"block_device_mapping_v2":[],"key_name":null,"accessIPv4":"","accessIPv6":"","tenant_id":"local","ports":["dd05846b-69c2-4acb-8b1d-98f4e6fdf676"],"volumes":[],"kind":"server","flavor":{"id":"01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc","name":"m1.small","is_public":true,"extra_specs":{},"tenants":[],"vcpus":1,"ram":2048,"disk":20,"ephemeral":0,"swap":0,"kind":"flavor","declared":true},"image":{"id":"29cb156d-55cd-5550-9a89-ffe420f370bd"},"requested_zone":null,"availability_zone":"nova","instance_name":"instance-1d4b8b20","host":"cn1","cells":[1],"os-extended-volumes:volumes_attached":[]}},"data":{"own_ports":[],"attached":["dd05846b-69c2-4acb-8b1d-98f4e6fdf676"]}}');
INSERT INTO "resources" VALUES('45e81599f07c47b8bbf43b1851f75ade','044f36da-3720-49b4-8ef1-f6951f55148b',3,'bad',NULL,'{"type":"OS::Heat::TestResource","label":"OS::Heat::TestResource","status":"CREATE_FAILED","reason":"the test resource bad failed, as it was told to","file":"/srv/stacks/main.yaml","line":3,"started":1798562777.8841288,"finished":1798562777.8892915,"created_by":1}','{"properties":{"attr_wait_secs":0,"client_name":"","constraint_prop_secs":0,"entity_name":"","fail":true,"update_replace":false,"value":"test_string","wait_secs":0},"data":{"failed":true}}');
INSERT INTO "resources" VALUES('d6147cbc67f54b5dbcff3d6f5d994496','73a5d34a-680f-4aeb-9dc3-0addfa1c4550',3,'say',NULL,'{"type":"task","label":"@modules/shell","status":"RUN_COMPLETE","summary":"echo ******","file":"/srv/stacks/jobs.yaml","line":4,"started":1798562778.1607413,"finished":1798562778.1680512}','{"properties":{"run":"echo ******"},"attributes":{"output":{"result":"******\n","return_code":0}},"data":{"spec":{"run":"echo canary-0f-the-state"},"spec secrets":{"\u0000secret":["canary-0f-the-state"]},"output":{"result":"canary-0f-the-state\n","return_code":0},"output secrets":{"\u0000secret":["canary-0f-the-state"]}}}');
INSERT INTO "resources" VALUES('bede5f9131934d53a76f050cd014989b','84d0ae45-d142-4588-ad62-0f5321952709',2,'slow',NULL,'{"type":"OS::Heat::TestResource","label":"OS::Heat::TestResource","status":"CREATE_IN_PROGRESS","file":"/srv/stacks/cut.yaml","line":3,"started":1798562780.010633,"created_by":1}','{"properties":{"action_wait_secs":{"create":600},"attr_wait_secs":0,"client_name":"","constraint_prop_secs":0,"entity_name":"","fail":false,"update_replace":false,"value":"test_string","wait_secs":0}}');
CREATE TABLE secret_objects (
	id VARCHAR NOT NULL, 
	local BOOLEAN NOT NULL, 
	secret_name BOOLEAN NOT NULL, 
	secret_id BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE stacks (
	id VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	live_name VARCHAR, 
	cloud VARCHAR NOT NULL, 
	status VARCHAR NOT NULL, 
	reason TEXT NOT NULL, 
	created DOUBLE NOT NULL, 
	revision INTEGER NOT NULL, 
	stamp BIGINT NOT NULL, 
	definition VARCHAR, 
	protected TEXT NOT NULL, 
	failure TEXT, 
	contents TEXT NOT NULL, 
	erased BOOLEAN, 
	reason_code VARCHAR, 
	PRIMARY KEY (id), 
	UNIQUE (live_name)
);
INSERT INTO "stacks" VALUES('8c6591ef-5c09-416a-8ccb-788e48192e0a','shop','shop','local','CREATE_COMPLETE','',1.79856277758462047575e+09,2,8,'9d46c6836dda6ab86f8d46dc086a66165ea97b2c8e1d1d917c29f2cf5eea7a7e','["disks"]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{"password":{"\u0000secret":"canary-0f-the-state"},"count":1},"outputs":{"echo":{"\u0000secret":"canary-0f-the-state"},"token":{"\u0000secret":"nfi9ak4aRvlTz0iGPxp2cBQF2vV8mqEz"},"address":{"\u0000secret":"10.1.0.2"}},"output_errors":{}}',NULL,NULL);
INSERT INTO "stacks" VALUES('044f36da-3720-49b4-8ef1-f6951f55148b','broken','broken','local','CREATE_FAILED','bad: the test resource bad failed, as it was told to',1.79856277787670564656e+09,1,3,'7d9fea1db2ac5e96d5e19ee633b2834ebdb895d2105910deed39b80edbd08cec','[]','{"resource": "bad", "reason": "the test resource bad failed, as it was told to", "file": "/srv/stacks/main.yaml", "line": 3}','{"description":"","template":"/srv/stacks/main.yaml","parameters":{}}',NULL,NULL);
INSERT INTO "stacks" VALUES('767c78d2-9253-4b14-8f82-b1c7bc3e6711','gone',NULL,'local','DELETE_COMPLETE','',1.79856277790360784534e+09,2,6,'c78ea8a0cd5c24cf9b501c8ad2a4bcc4b9ea2974ce4e485dbc1129ed28e9bea5','[]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{},"outputs":{},"output_errors":{}}',1,NULL);
INSERT INTO "stacks" VALUES('73a5d34a-680f-4aeb-9dc3-0addfa1c4550','jobs','jobs','(manifest)','RUN_COMPLETE','',1.79856277815687060355e+09,1,3,'9cd7f3d4ced6db2ac864f597e7403900f6bd18fb2105cf17cab128d2ef1b7697','[]',NULL,'{"template":"/srv/stacks/jobs.yaml","parameters":{"password":{"\u0000secret":"canary-0f-the-state"}}}',NULL,NULL);
INSERT INTO "stacks" VALUES('84d0ae45-d142-4588-ad62-0f5321952709','cut','cut','local','CREATE_IN_PROGRESS','',1.79856277995621776583e+09,1,2,'dbaddc75c58cfb0c27783f986cb52dfa323dcc38fdceac2609e3f53590ae652b','[]',NULL,'{"description":"","template":"/srv/stacks/cut.yaml","parameters":{}}',NULL,NULL);
CREATE INDEX ix_events_stack_seq ON events (stack, seq);
CREATE INDEX ix_messages_lease ON messages (lease);
CREATE INDEX ix_operations_lease ON operations (lease);
CREATE INDEX ix_resources_stack_stamp ON resources (stack, stamp);
CREATE INDEX ix_stacks_name ON stacks (name);
CREATE INDEX ix_local_addresses_port ON local_addresses (port);
CREATE INDEX ix_local_charges_quota ON local_charges (quota);
CREATE INDEX ix_local_links_target ON local_links (target);
CREATE INDEX ix_local_objects_name ON local_objects (name);
CREATE INDEX ix_local_objects_token ON local_objects (token);
CREATE INDEX ix_local_objects_kind ON local_objects (kind);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',41);
COMMIT;
