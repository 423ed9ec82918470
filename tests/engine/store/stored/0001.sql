BEGIN TRANSACTION;
CREATE TABLE about (
	"key" VARCHAR NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "about" VALUES('identity','ed3aafb1b16a4ba2b7a171f0d3e353d6');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE definitions (
	id VARCHAR NOT NULL, 
	contents TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "definitions" VALUES('040fd43f265d90b954e76975aec98f0478eaa53ac516bc0db8566c2998cc979c','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  net:\n    type: OS::Neutron::Net\n    properties:\n      name: &id001\n        get_param: password\n  subnet:\n    type: OS::Neutron::Subnet\n    properties:\n      network:\n        get_resource: net\n      cidr: 10.1.0.0/24\n  port:\n    type: OS::Neutron::Port\n    properties:\n      network:\n        get_resource: net\n  web:\n    type: OS::Nova::Server\n    properties:\n      image: cirros\n      flavor: m1.small\n      user_data:\n        str_replace:\n          template: echo PW\n          params:\n            PW: *id001\n      name: *id001\n      metadata:\n        pw: *id001\n      networks:\n      - port:\n          get_resource: port\n  disks:\n    type: OS::Heat::ResourceGroup\n    properties:\n      count:\n        get_param: count\n      resource_def:\n        type: OS::Cinder::Volume\n        properties:\n          size: 10\n  site:\n    type: inner.yaml\n    properties:\n      given: *id001\n  token:\n    type: OS::Heat::RandomString\n    properties: {}\nparameters:\n  password:\n    type: string\n    hidden: true\n    default: canary-0f-the-state-default\n  count:\n    type: number\n    default: 1\noutputs:\n  echo:\n    value:\n      get_attr:\n      - site\n      - echo\n  token:\n    value:\n      get_attr:\n      - token\n      - value\n  address:\n    value:\n      get_attr:\n      - web\n      - first_address\n","/srv/stacks/inner.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  copy:\n    type: OS::Heat::Value\n    properties:\n      value:\n        get_param: given\nparameters:\n  given:\n    type: string\noutputs:\n  echo:\n    value:\n      get_attr:\n      - copy\n      - value\n"},"environments":[],"parameters":{"password":"canary-0f-the-state"}}');
INSERT INTO "definitions" VALUES('466e4d3611230d9ba1aad46da653a9661a5b90499b5bdcb44b1bb0b30338e6ba','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  bad:\n    type: OS::Heat::TestResource\n    properties:\n      fail: true\n"},"environments":[],"parameters":{}}');
INSERT INTO "definitions" VALUES('4598b5aa77b1dfc3a94fcad4b1546a9dd634ab43fb676fa63e344dc765c57eeb','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  a:\n    type: OS::Heat::TestResource\n    properties: {}\n"},"environments":[],"parameters":{}}');
INSERT INTO "definitions" VALUES('63d91cddf350a39a98de223c92b20c0a45f458d3927ef54dee0f0aef4b059be9','{"template":"/srv/stacks/jobs.yaml","files":{"/srv/stacks/jobs.yaml":"var:\n  password: canary-0f-the-state\ntasks:\n- id: say\n  uses: ''@modules/shell''\n  spec:\n    run: echo ${{ var.password }}\n"},"environments":[],"parameters":{"var":{},"env":{},"folder":"/srv/stacks"}}');
INSERT INTO "definitions" VALUES('ed71f4cd7196f001dadab5d075033012b920b2213382b0a0288e566d1ee4768b','{"template":"/srv/stacks/cut.yaml","files":{"/srv/stacks/cut.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  slow:\n    type: OS::Heat::TestResource\n    properties:\n      action_wait_secs:\n        create: 600\n"},"environments":[],"parameters":{}}');
CREATE TABLE events (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	time DOUBLE NOT NULL, 
	stack VARCHAR NOT NULL, 
	operation INTEGER NOT NULL, 
	resource TEXT, 
	status VARCHAR NOT NULL, 
	reason TEXT NOT NULL
);
INSERT INTO "events" VALUES(1,1.79821124822111058239e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(2,1.79821124825846791273e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'net','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(3,1.7982112482587051392e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'disks','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(4,1.79821124825910902021e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'site','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(5,1.79821124825977444647e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'token','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(6,1.79821124826002669335e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'token','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(7,1.79821124826633834837e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'disks/0','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(8,1.79821124826649880409e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'site/copy','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(9,1.79821124826666951185e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'site/copy','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(10,1.79821124827251458168e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'site','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(11,1.79821124829064488406e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'net','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(12,1.79821124829129314415e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'subnet','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(13,1.79821124829768490792e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'disks/0','CREATE_COMPLETE','10 GB');
INSERT INTO "events" VALUES(14,1.7982112482978003025e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'disks','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(15,1.79821124830402731898e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'subnet','CREATE_COMPLETE','10.1.0.0/24');
INSERT INTO "events" VALUES(16,1.79821124830451583862e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'port','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(17,1.79821124832467317579e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'port','CREATE_COMPLETE','10.1.0.2');
INSERT INTO "events" VALUES(18,1.79821124832549381249e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'web','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(19,1.79821124834859228129e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'web','CREATE_IN_PROGRESS','placed on cn1 cell 1');
INSERT INTO "events" VALUES(20,1.79821124835245132449e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'web','CREATE_COMPLETE','cn1 cell 1');
INSERT INTO "events" VALUES(21,1.79821124835838270185e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(22,1.79821124839485049252e+09,'00752801-b25a-4e5c-a47d-62b1828b3c5f',2,NULL,'PROTECT_COMPLETE','disks is protected');
INSERT INTO "events" VALUES(23,1.7982112485021095276e+09,'f0cd43f3-9f8b-4717-824f-9f8e930004ba',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(24,1.79821124850518369682e+09,'f0cd43f3-9f8b-4717-824f-9f8e930004ba',1,'bad','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(25,1.79821124850814533227e+09,'f0cd43f3-9f8b-4717-824f-9f8e930004ba',1,'bad','CREATE_FAILED','the test resource bad failed, as it was told to');
INSERT INTO "events" VALUES(26,1.79821124850860190394e+09,'f0cd43f3-9f8b-4717-824f-9f8e930004ba',1,NULL,'CREATE_FAILED','bad: the test resource bad failed, as it was told to');
INSERT INTO "events" VALUES(27,1.79821124853190088275e+09,'49d1463a-0a73-4489-9703-015fd35137b6',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(28,1.79821124853840017313e+09,'49d1463a-0a73-4489-9703-015fd35137b6',1,'a','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(29,1.79821124854484796521e+09,'49d1463a-0a73-4489-9703-015fd35137b6',1,'a','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(30,1.79821124854558515547e+09,'49d1463a-0a73-4489-9703-015fd35137b6',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(31,1.7982112485583770275e+09,'49d1463a-0a73-4489-9703-015fd35137b6',2,NULL,'DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(32,1.79821124856524014465e+09,'49d1463a-0a73-4489-9703-015fd35137b6',2,'a','DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(33,1.79821124856668400761e+09,'49d1463a-0a73-4489-9703-015fd35137b6',2,'a','DELETE_COMPLETE','');
INSERT INTO "events" VALUES(34,1.79821124856705927847e+09,'49d1463a-0a73-4489-9703-015fd35137b6',2,NULL,'DELETE_COMPLETE','');
INSERT INTO "events" VALUES(35,1.79821124863468551633e+09,'fb735e6d-3e12-4b03-ae7d-4fb03291f718',1,NULL,'RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(36,1.79821124864128684996e+09,'fb735e6d-3e12-4b03-ae7d-4fb03291f718',1,'say','RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(37,1.79821124865144348148e+09,'fb735e6d-3e12-4b03-ae7d-4fb03291f718',1,'say','RUN_IN_PROGRESS','******');
INSERT INTO "events" VALUES(38,1.79821124865173649783e+09,'fb735e6d-3e12-4b03-ae7d-4fb03291f718',1,'say','RUN_COMPLETE','');
INSERT INTO "events" VALUES(39,1.79821124865430307391e+09,'fb735e6d-3e12-4b03-ae7d-4fb03291f718',1,NULL,'RUN_COMPLETE','');
INSERT INTO "events" VALUES(40,1.79821124965169262888e+09,'7e71fddb-2d2c-444b-8a1f-95f9bd442719',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(41,1.79821124968181920056e+09,'7e71fddb-2d2c-444b-8a1f-95f9bd442719',1,'slow','CREATE_IN_PROGRESS','');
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
INSERT INTO "local_addresses" VALUES('9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0','10.1.0.2','ee79f344-7a50-46d5-87e9-b3be76a82fa4');
CREATE TABLE local_allocations (
	consumer VARCHAR NOT NULL, 
	provider VARCHAR NOT NULL, 
	resource_class VARCHAR NOT NULL, 
	amount BIGINT NOT NULL, 
	PRIMARY KEY (consumer, provider, resource_class)
);
INSERT INTO "local_allocations" VALUES('foreign','cn1-0','VCPU',2);
INSERT INTO "local_allocations" VALUES('3dae641a-0505-4711-9d50-bad9374d9bf5','cn1','DISK_GB',20);
INSERT INTO "local_allocations" VALUES('3dae641a-0505-4711-9d50-bad9374d9bf5','cn1-1','VCPU',1);
INSERT INTO "local_allocations" VALUES('3dae641a-0505-4711-9d50-bad9374d9bf5','cn1-1','MEMORY_MB',2048);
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
INSERT INTO "local_charges" VALUES('041e5f88-d340-4fcf-b3a3-065084f950bd','networks',1);
INSERT INTO "local_charges" VALUES('07ecaeab-a990-4930-8369-0767777ba508','volumes',1);
INSERT INTO "local_charges" VALUES('07ecaeab-a990-4930-8369-0767777ba508','gigabytes',10);
INSERT INTO "local_charges" VALUES('9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0','subnets',1);
INSERT INTO "local_charges" VALUES('ee79f344-7a50-46d5-87e9-b3be76a82fa4','ports',1);
INSERT INTO "local_charges" VALUES('3dae641a-0505-4711-9d50-bad9374d9bf5','instances',1);
INSERT INTO "local_charges" VALUES('3dae641a-0505-4711-9d50-bad9374d9bf5','cores',1);
INSERT INTO "local_charges" VALUES('3dae641a-0505-4711-9d50-bad9374d9bf5','ram',2048);
CREATE TABLE local_ledger_revision (
	token VARCHAR NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "local_ledger_revision" VALUES('ff13f3fcf7444a3aad8c36324eef47f3');
CREATE TABLE local_links (
	holder VARCHAR NOT NULL, 
	target VARCHAR NOT NULL, 
	PRIMARY KEY (holder, target)
);
INSERT INTO "local_links" VALUES('local','default');
INSERT INTO "local_links" VALUES('ced0b41f-c556-54a5-931e-86160c3bb823','2e1967f7-e55b-5663-acda-09a0ed6094f4');
INSERT INTO "local_links" VALUES('dbc7064e-2b08-580c-babd-2e99d4fc7750','2c5516ca-44e3-57bb-8b58-d9fa4d26be8d');
INSERT INTO "local_links" VALUES('9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0','041e5f88-d340-4fcf-b3a3-065084f950bd');
INSERT INTO "local_links" VALUES('ee79f344-7a50-46d5-87e9-b3be76a82fa4','3dae641a-0505-4711-9d50-bad9374d9bf5');
INSERT INTO "local_links" VALUES('ee79f344-7a50-46d5-87e9-b3be76a82fa4','041e5f88-d340-4fcf-b3a3-065084f950bd');
INSERT INTO "local_links" VALUES('ee79f344-7a50-46d5-87e9-b3be76a82fa4','9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0');
INSERT INTO "local_links" VALUES('ee79f344-7a50-46d5-87e9-b3be76a82fa4','b6cf9a9c-370f-5dec-b398-ce5dacaf08b0');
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
INSERT INTO "local_objects" VALUES(14,'6cca87a1-cb81-5743-8543-a1e0baa41714','volume_type','__DEFAULT__',NULL,1,'{"id": "6cca87a1-cb81-5743-8543-a1e0baa41714", "name": "__DEFAULT__", "kind": "volume_type", "declared": true}');
INSERT INTO "local_objects" VALUES(15,'local','project','local',NULL,1,'{"id": "local", "name": "local", "domain_id": "default", "enabled": true, "is_domain": false, "kind": "project", "declared": true, "parent_id": "default"}');
INSERT INTO "local_objects" VALUES(16,'88f500a9-c077-5169-bbe9-e1794edf0203','role','admin',NULL,1,'{"id": "88f500a9-c077-5169-bbe9-e1794edf0203", "name": "admin", "domain_id": null, "kind": "role", "declared": true}');
INSERT INTO "local_objects" VALUES(17,'2530d6e4-22b4-54bb-b1ad-496644cbb39a','role','member',NULL,1,'{"id": "2530d6e4-22b4-54bb-b1ad-496644cbb39a", "name": "member", "domain_id": null, "kind": "role", "declared": true}');
INSERT INTO "local_objects" VALUES(18,'da7d3ac1-f5b4-5cf5-9bb5-3b9826289ece','role','reader',NULL,1,'{"id": "da7d3ac1-f5b4-5cf5-9bb5-3b9826289ece", "name": "reader", "domain_id": null, "kind": "role", "declared": true}');
INSERT INTO "local_objects" VALUES(19,'2e1967f7-e55b-5663-acda-09a0ed6094f4','network','public',NULL,1,'{"id": "2e1967f7-e55b-5663-acda-09a0ed6094f4", "name": "public", "status": "ACTIVE", "admin_state_up": true, "shared": false, "router:external": true, "port_security_enabled": true, "mtu": 1500, "tenant_id": "local", "tags": [], "default": false, "kind": "network", "declared": true}');
INSERT INTO "local_objects" VALUES(20,'ced0b41f-c556-54a5-931e-86160c3bb823','subnet','public-subnet',NULL,1,'{"id": "ced0b41f-c556-54a5-931e-86160c3bb823", "name": "public-subnet", "ip_version": 4, "enable_dhcp": true, "dns_nameservers": [], "host_routes": [], "tenant_id": "local", "tags": [], "cidr": "203.0.113.0/24", "network_id": "2e1967f7-e55b-5663-acda-09a0ed6094f4", "routed": false, "kind": "subnet", "declared": true, "gateway_ip": "203.0.113.1", "allocation_pools": [{"start": "203.0.113.2", "end": "203.0.113.254"}]}');
INSERT INTO "local_objects" VALUES(21,'2c5516ca-44e3-57bb-8b58-d9fa4d26be8d','network','private',NULL,1,'{"id": "2c5516ca-44e3-57bb-8b58-d9fa4d26be8d", "name": "private", "status": "ACTIVE", "admin_state_up": true, "shared": false, "router:external": false, "port_security_enabled": true, "mtu": 1500, "tenant_id": "local", "tags": [], "default": true, "kind": "network", "declared": true}');
INSERT INTO "local_objects" VALUES(22,'dbc7064e-2b08-580c-babd-2e99d4fc7750','subnet','private-subnet',NULL,1,'{"id": "dbc7064e-2b08-580c-babd-2e99d4fc7750", "name": "private-subnet", "ip_version": 4, "enable_dhcp": true, "dns_nameservers": [], "host_routes": [], "tenant_id": "local", "tags": [], "cidr": "10.0.0.0/24", "network_id": "2c5516ca-44e3-57bb-8b58-d9fa4d26be8d", "routed": true, "kind": "subnet", "declared": true, "gateway_ip": "10.0.0.1", "allocation_pools": [{"start": "10.0.0.2", "end": "10.0.0.254"}]}');
INSERT INTO "local_objects" VALUES(23,'041e5f88-d340-4fcf-b3a3-065084f950bd','network','canary-0f-the-state','3865535fc3b04a70bdb6874389c8fc22',0,'{"id": "041e5f88-d340-4fcf-b3a3-065084f950bd", "name": "canary-0f-the-state", "status": "ACTIVE", "admin_state_up": true, "shared": false, "router:external": false, "port_security_enabled": true, "mtu": 1500, "tenant_id": "local", "tags": [], "kind": "network"}');
INSERT INTO "local_objects" VALUES(24,'07ecaeab-a990-4930-8369-0767777ba508','volume','shop-disks-0-f2406876','61cc7736c0c14d299ab9e34842e78fc3',0,'{"id": "07ecaeab-a990-4930-8369-0767777ba508", "name": "shop-disks-0-f2406876", "attachments": [], "availability_zone": null, "description": null, "encrypted": false, "metadata": {}, "multiattach": false, "snapshot_id": null, "source_volid": null, "volume_type": "__DEFAULT__", "size": 10, "kind": "volume", "bootable": "false", "created_at": "2026-12-25T15:07:28.280025"}');
INSERT INTO "local_objects" VALUES(25,'9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0','subnet','shop-subnet-c7bd157b','87fc0da80eed463cb2cf76a1cafa89a8',0,'{"id": "9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0", "name": "shop-subnet-c7bd157b", "ip_version": 4, "enable_dhcp": true, "dns_nameservers": [], "host_routes": [], "tenant_id": "local", "tags": [], "network_id": "041e5f88-d340-4fcf-b3a3-065084f950bd", "cidr": "10.1.0.0/24", "kind": "subnet", "gateway_ip": "10.1.0.1", "allocation_pools": [{"start": "10.1.0.2", "end": "10.1.0.254"}]}');
INSERT INTO "local_objects" VALUES(26,'ee79f344-7a50-46d5-87e9-b3be76a82fa4','port','shop-port-9a039c65','dba5a0a27f7d446f9388d01b569952e4',0,'{"id": "ee79f344-7a50-46d5-87e9-b3be76a82fa4", "name": "shop-port-9a039c65", "admin_state_up": true, "device_id": "3dae641a-0505-4711-9d50-bad9374d9bf5", "device_owner": "compute:nova", "allowed_address_pairs": [], "binding:vnic_type": "normal", "tenant_id": "local", "tags": [], "network_id": "041e5f88-d340-4fcf-b3a3-065084f950bd", "kind": "port", "mac_address": "fa:16:3e:ee:79:f3", "port_security_enabled": true, "security_groups": ["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"], "fixed_ips": [{"subnet_id": "9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0", "ip_address": "10.1.0.2"}]}');
INSERT INTO "local_objects" VALUES(27,'3dae641a-0505-4711-9d50-bad9374d9bf5','server','canary-0f-the-state','fc18006952254133a910b4872659db9b',0,'{"id": "3dae641a-0505-4711-9d50-bad9374d9bf5", "name": "canary-0f-the-state", "status": "ACTIVE", "metadata": {"pw": "canary-0f-the-state"}, "tags": [], "security_groups": [], "scheduler_hints": {}, "block_device_mapping_v2": [], "key_name": null, "accessIPv4": "", "accessIPv6": "", "tenant_id": "local", "ports": ["ee79f344-7a50-46d5-87e9-b3be76a82fa4"], "volumes": [], "kind": "server", "flavor": {"id": "01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc", "name": "m1.small", "is_public": true, "extra_specs": {}, "tenants": [], "vcpus": 1, "ram": 2048, "disk": 20, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}, "image": {"id": "29cb156d-55cd-5550-9a89-ffe420f370bd"}, "requested_zone": null, "availability_zone": "nova", "instance_name": "instance-3dae641a", "host": "cn1", "cells": [1]}');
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
INSERT INTO "operations" VALUES('00752801-b25a-4e5c-a47d-62b1828b3c5f',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'040fd43f265d90b954e76975aec98f0478eaa53ac516bc0db8566c2998cc979c',0,1.79821124821518063541e+09,1.79821124835838747025e+09,9,9,NULL,NULL);
INSERT INTO "operations" VALUES('00752801-b25a-4e5c-a47d-62b1828b3c5f',2,'protect','PROTECT_COMPLETE','operator@workstation',NULL,NULL,0,1.79821124839343428605e+09,1.79821124839485406874e+09,0,0,NULL,NULL);
INSERT INTO "operations" VALUES('f0cd43f3-9f8b-4717-824f-9f8e930004ba',1,'create','CREATE_FAILED','operator@workstation',NULL,'466e4d3611230d9ba1aad46da653a9661a5b90499b5bdcb44b1bb0b30338e6ba',0,1.79821124850175738333e+09,1.7982112485086057186e+09,0,1,'{"resource": "bad", "reason": "the test resource bad failed, as it was told to", "file": "/srv/stacks/main.yaml", "line": 3}',NULL);
INSERT INTO "operations" VALUES('49d1463a-0a73-4489-9703-015fd35137b6',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'4598b5aa77b1dfc3a94fcad4b1546a9dd634ab43fb676fa63e344dc765c57eeb',0,1.79821124853160643581e+09,1.79821124854559135437e+09,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('49d1463a-0a73-4489-9703-015fd35137b6',2,'delete','DELETE_COMPLETE','operator@workstation',NULL,NULL,0,1.79821124855795192723e+09,1.7982112485670623779e+09,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('fb735e6d-3e12-4b03-ae7d-4fb03291f718',1,'run','RUN_COMPLETE','operator@workstation',NULL,'63d91cddf350a39a98de223c92b20c0a45f458d3927ef54dee0f0aef4b059be9',0,1.79821124863438868519e+09,1.79821124865430974956e+09,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('7e71fddb-2d2c-444b-8a1f-95f9bd442719',1,'create','CREATE_IN_PROGRESS','operator@workstation','7fa0c73389704781be4da0ee082ebd09','ed71f4cd7196f001dadab5d075033012b920b2213382b0a0288e566d1ee4768b',0,1.79821124964892458918e+09,NULL,0,1,NULL,NULL);
CREATE TABLE plans (
	id VARCHAR NOT NULL, 
	created DOUBLE NOT NULL, 
	contents TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "plans" VALUES('373b36d9-6e72-428e-9fc5-1649e64b7d3e',1.79821124847917246814e+09,'{"id": "373b36d9-6e72-428e-9fc5-1649e64b7d3e", "stack": "shop", "action": "update", "changes": [{"resource": "net", "type": "OS::Neutron::Net", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "name"}, "diff": [{"property": "name", "before": "******", "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "subnet", "type": "OS::Neutron::Subnet", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": ["net"], "container": false, "deferred": false, "deletion_policy": null, "note": "10.1.0.0/24"}, {"resource": "port", "type": "OS::Neutron::Port", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": ["net", "subnet"], "container": false, "deferred": false, "deletion_policy": null, "note": "10.1.0.2"}, {"resource": "web", "type": "OS::Nova::Server", "action": "replace", "certain": true, "effects": ["data-loss", "downtime"], "cause": {"kind": "property", "name": "user_data"}, "diff": [{"property": "metadata", "before": {"pw": "******"}, "after": {"pw": "******"}}, {"property": "name", "before": "******", "after": "******"}, {"property": "user_data", "before": "******", "after": "******"}], "requires": ["port"], "container": false, "deferred": false, "deletion_policy": "Delete", "note": "cn1 cell 1 \u2192 cn1 cell 0"}, {"resource": "disks", "type": "OS::Heat::ResourceGroup", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "count"}, "diff": [{"property": "count", "before": 1, "after": 2}], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": "1 member"}, {"resource": "disks/0", "type": "OS::Cinder::Volume", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "10 GB"}, {"resource": "disks/1", "type": "OS::Cinder::Volume", "action": "create", "certain": true, "effects": [], "cause": null, "diff": [{"property": "metadata", "before": null, "after": {}}, {"property": "multiattach", "before": null, "after": false}, {"property": "size", "before": null, "after": 10}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "site", "type": "inner.yaml", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "given"}, "diff": [{"property": "given", "before": "******", "after": "******"}], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "site/copy", "type": "OS::Heat::Value", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "value"}, "diff": [{"property": "value", "before": "******", "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "token", "type": "OS::Heat::RandomString", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": ""}], "fit": {"verdict": "fits", "reasons": [], "placements": {"web": {"cn1": {"DISK_GB": 20}, "cn1-0": {"VCPU": 1, "MEMORY_MB": 2048}}}, "usage": [{"provider": "cn1", "host": "cn1", "resource_class": "DISK_GB", "capacity": 1000, "before": 20, "peak": 40, "after": 20, "cell": null}, {"provider": "cn1-0", "host": "cn1", "resource_class": "VCPU", "capacity": 8, "before": 2, "peak": 3, "after": 3, "cell": 0}, {"provider": "cn1-0", "host": "cn1", "resource_class": "MEMORY_MB", "capacity": 16384, "before": 0, "peak": 2048, "after": 2048, "cell": 0}, {"provider": "cn1-1", "host": "cn1", "resource_class": "VCPU", "capacity": 8, "before": 1, "peak": 1, "after": 0, "cell": 1}, {"provider": "cn1-1", "host": "cn1", "resource_class": "MEMORY_MB", "capacity": 16384, "before": 2048, "peak": 2048, "after": 0, "cell": 1}]}, "warnings": [], "refusals": [], "_basis": {"stack_id": "00752801-b25a-4e5c-a47d-62b1828b3c5f", "revision": 2, "cloud": "local", "definition": {"template": "/srv/stacks/main.yaml", "files": {"/srv/stacks/main.yaml": "heat_template_version: ''2021-04-16''\nresources:\n  net:\n    type: OS::Neutron::Net\n    properties:\n      name: &id001\n        get_param: password\n  subnet:\n    type: OS::Neutron::Subnet\n    properties:\n      network:\n        get_resource: net\n      cidr: 10.1.0.0/24\n  port:\n    type: OS::Neutron::Port\n    properties:\n      network:\n        get_resource: net\n  web:\n    type: OS::Nova::Server\n    properties:\n      image: cirros\n      flavor: m1.small\n      user_data:\n        str_replace:\n          template: echo PW\n          params:\n            PW: *id001\n      name: *id001\n      metadata:\n        pw: *id001\n      networks:\n      - port:\n          get_resource: port\n  disks:\n    type: OS::Heat::ResourceGroup\n    properties:\n      count:\n        get_param: count\n      resource_def:\n        type: OS::Cinder::Volume\n        properties:\n          size: 10\n  site:\n    type: inner.yaml\n    properties:\n      given: *id001\n  token:\n    type: OS::Heat::RandomString\n    properties: {}\nparameters:\n  password:\n    type: string\n    hidden: true\n    default: canary-0f-the-state-default\n  count:\n    type: number\n    default: 1\noutputs:\n  echo:\n    value:\n      get_attr:\n      - site\n      - echo\n  token:\n    value:\n      get_attr:\n      - token\n      - value\n  address:\n    value:\n      get_attr:\n      - web\n      - first_address\n", "/srv/stacks/inner.yaml": "heat_template_version: ''2021-04-16''\nresources:\n  copy:\n    type: OS::Heat::Value\n    properties:\n      value:\n        get_param: given\nparameters:\n  given:\n    type: string\noutputs:\n  echo:\n    value:\n      get_attr:\n      - copy\n      - value\n"}, "environments": [], "parameters": {"password": "canary-0f-the-state-2", "count": 2}}, "rehearse": false, "capacity_revision": "ff13f3fcf7444a3aad8c36324eef47f3 {}", "observations": {}, "chosen": {"net": "3865535fc3b04a70bdb6874389c8fc22", "subnet": "87fc0da80eed463cb2cf76a1cafa89a8", "port": "dba5a0a27f7d446f9388d01b569952e4", "web": "fc18006952254133a910b4872659db9b", "disks": "ff1996d7381b4020bdc616bd06086df1", "disks/0": "61cc7736c0c14d299ab9e34842e78fc3", "site": "8942652805614b0a9a68de30dabe3d3b", "site/copy": "ab55ce6be7a744399e4cf8deadc626d9", "token": "97f3d255c55a4613b82815142f4b65e3"}, "doomed": ["fc18006952254133a910b4872659db9b"], "forced": {}, "adopted": {}, "protects": [], "spots": {"web": {"allocation": {"cn1": {"DISK_GB": 20}, "cn1-0": {"VCPU": 1, "MEMORY_MB": 2048}}, "host": "cn1", "cells": [0]}}, "waits_for": {}, "undoes": null, "tasks": null, "signal_url": null, "scaling": null, "heat": null}, "parameters": [{"property": "password", "before": "******", "after": "******"}, {"property": "count", "before": 1, "after": 2}], "outputs": [{"property": "echo", "before": "******", "after": "******"}, {"property": "address", "before": "10.1.0.2", "after": {"unknown": true}}]}');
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
INSERT INTO "resources" VALUES('97f3d255c55a4613b82815142f4b65e3','00752801-b25a-4e5c-a47d-62b1828b3c5f',2,'token','63008de8-7ab9-405c-b6cf-adcfe349de50','{"type":"OS::Heat::RandomString","label":"OS::Heat::RandomString","position":8,"status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":48,"started":1798211248.2597716,"finished":1798211248.260025,"created_by":1,"built":true}','{"properties":{"character_classes":[{"class":"lettersdigits","min":1}],"length":32},"attributes":{"value":{"\u0000secret":"wKeVUqgy5reMIeoU3NoogAZ4K5RLsVep"}},"data":{"value":{"\u0000secret":"wKeVUqgy5reMIeoU3NoogAZ4K5RLsVep"}}}');
INSERT INTO "resources" VALUES('ab55ce6be7a744399e4cf8deadc626d9','00752801-b25a-4e5c-a47d-62b1828b3c5f',3,'site/copy','6d6bf8c7-93f7-4603-a503-9854a04c1213','{"type":"OS::Heat::Value","label":"OS::Heat::Value","parent":"8942652805614b0a9a68de30dabe3d3b","position":7,"status":"CREATE_COMPLETE","file":"/srv/stacks/inner.yaml","line":3,"started":1798211248.2664964,"finished":1798211248.2666678,"created_by":1,"built":true}','{"properties":{"value":{"\u0000secret":"canary-0f-the-state"}},"attributes":{"value":{"\u0000secret":"canary-0f-the-state"}}}');
INSERT INTO "resources" VALUES('8942652805614b0a9a68de30dabe3d3b','00752801-b25a-4e5c-a47d-62b1828b3c5f',4,'site','1eff4644-4c29-4473-9f98-9a2b65ee49c7','{"type":"template","label":"inner.yaml","container":true,"position":6,"status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":44,"started":1798211248.2591062,"finished":1798211248.2725103,"created_by":1,"built":true}','{"properties":{"given":{"\u0000secret":"canary-0f-the-state"}},"attributes":{"OS::reference":"arn:openstack:heat::local:stacks/shop-site-376643347e3f/1eff4644-4c29-4473-9f98-9a2b65ee49c7"},"data":{"parameters":{"given":{"\u0000secret":"canary-0f-the-state"}},"stack_name":"shop-site-376643347e3f"}}');
INSERT INTO "resources" VALUES('3865535fc3b04a70bdb6874389c8fc22','00752801-b25a-4e5c-a47d-62b1828b3c5f',4,'net','041e5f88-d340-4fcf-b3a3-065084f950bd','{"type":"OS::Neutron::Net","label":"OS::Neutron::Net","status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":3,"started":1798211248.2584608,"finished":1798211248.2906408,"created_by":1,"built":true}','{"properties":{"admin_state_up":true,"name":{"\u0000secret":"canary-0f-the-state"},"shared":false,"value_specs":{}},"attributes":{"admin_state_up":true,"l2_adjacency":null,"mtu":1500,"name":{"\u0000secret":"canary-0f-the-state"},"port_security_enabled":true,"qos_policy_id":null,"segments":null,"status":"ACTIVE","subnets":[],"tenant_id":"local","show":{"id":"041e5f88-d340-4fcf-b3a3-065084f950bd","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":[]}}}');
INSERT INTO "resources" VALUES('61cc7736c0c14d299ab9e34842e78fc3','00752801-b25a-4e5c-a47d-62b1828b3c5f',5,'disks/0','07ecaeab-a990-4930-8369-0767777ba508','{"type":"OS::Cinder::Volume","label":"OS::Cinder::Volume","parent":"ff1996d7381b4020bdc616bd06086df1","position":5,"status":"CREATE_COMPLETE","reason":"10 GB","summary":"10 GB","file":"/srv/stacks/main.yaml","line":41,"started":1798211248.266332,"finished":1798211248.2976818,"created_by":1,"built":true}','{"properties":{"metadata":{},"multiattach":false,"size":10},"attributes":{"attachments":"[]","attachments_list":[],"availability_zone":"nova","bootable":"false","created_at":"2026-12-25T15:07:28.280025","display_description":null,"display_name":"shop-disks-0-f2406876","encrypted":"False","metadata":"{}","metadata_values":{},"multiattach":false,"size":"10","snapshot_id":"None","source_volid":"None","status":"available","volume_type":"__DEFAULT__","show":{"id":"07ecaeab-a990-4930-8369-0767777ba508","name":"shop-disks-0-f2406876","attachments":[],"availability_zone":"nova","description":null,"encrypted":false,"metadata":{},"multiattach":false,"snapshot_id":null,"source_volid":null,"volume_type":"__DEFAULT__","size":10,"kind":"volume","bootable":"false","created_at":"2026-12-25T15:07:28.280025","status":"available"}},"data":{"default_name":"shop-disks-0-f2406876"}}');
INSERT INTO "resources" VALUES('ff1996d7381b4020bdc616bd06086df1','00752801-b25a-4e5c-a47d-62b1828b3c5f',5,'disks','3f1c36ce-c098-4f3c-acdd-4c386f55fa31','{"type":"OS::Heat::ResourceGroup","label":"OS::Heat::ResourceGroup","container":true,"position":4,"status":"CREATE_COMPLETE","summary":"1 member","file":"/srv/stacks/main.yaml","line":35,"started":1798211248.2587025,"finished":1798211248.2977986,"created_by":1,"built":true}','{"properties":{"count":1,"index_var":"%index%","removal_policies":[],"removal_policies_mode":"append","resource_def":{"properties":{"size":10},"type":"OS::Cinder::Volume"}},"attributes":{"OS::reference":"3f1c36ce-c098-4f3c-acdd-4c386f55fa31"},"data":{"removed":[],"stack_name":"shop-disks-84dc8fc48b9e"}}');
INSERT INTO "resources" VALUES('87fc0da80eed463cb2cf76a1cafa89a8','00752801-b25a-4e5c-a47d-62b1828b3c5f',5,'subnet','9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0','{"type":"OS::Neutron::Subnet","label":"OS::Neutron::Subnet","position":1,"status":"CREATE_COMPLETE","reason":"10.1.0.0/24","summary":"10.1.0.0/24","file":"/srv/stacks/main.yaml","line":8,"requires":["net"],"started":1798211248.2912905,"finished":1798211248.304025,"created_by":1,"built":true}','{"properties":{"cidr":"10.1.0.0/24","dns_nameservers":[],"enable_dhcp":true,"ip_version":4,"network":"041e5f88-d340-4fcf-b3a3-065084f950bd","value_specs":{}},"attributes":{"allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}],"cidr":"10.1.0.0/24","dns_nameservers":[],"enable_dhcp":true,"gateway_ip":"10.1.0.1","host_routes":[],"ip_version":4,"name":"shop-subnet-c7bd157b","network_id":"041e5f88-d340-4fcf-b3a3-065084f950bd","tenant_id":"local","show":{"id":"9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0","name":"shop-subnet-c7bd157b","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"041e5f88-d340-4fcf-b3a3-065084f950bd","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}},"data":{"default_name":"shop-subnet-c7bd157b"}}');
INSERT INTO "resources" VALUES('dba5a0a27f7d446f9388d01b569952e4','00752801-b25a-4e5c-a47d-62b1828b3c5f',6,'port','ee79f344-7a50-46d5-87e9-b3be76a82fa4','{"type":"OS::Neutron::Port","label":"OS::Neutron::Port","position":2,"status":"CREATE_COMPLETE","reason":"10.1.0.2","summary":"10.1.0.2","file":"/srv/stacks/main.yaml","line":14,"requires":["net","subnet"],"started":1798211248.3045146,"finished":1798211248.3246703,"created_by":1,"built":true}','{"properties":{"admin_state_up":true,"binding:vnic_type":"normal","device_id":"","device_owner":"","network":"041e5f88-d340-4fcf-b3a3-065084f950bd","no_fixed_ips":false,"replacement_policy":"AUTO","value_specs":{}},"attributes":{"admin_state_up":true,"allowed_address_pairs":[],"device_id":"","device_owner":"","dns_assignment":null,"fixed_ips":[{"subnet_id":"9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0","ip_address":"10.1.0.2"}],"mac_address":"fa:16:3e:ee:79:f3","name":"shop-port-9a039c65","network":{"id":"041e5f88-d340-4fcf-b3a3-065084f950bd","name":"canary-0f-the-state","status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0"]},"network_id":"041e5f88-d340-4fcf-b3a3-065084f950bd","port_security_enabled":true,"propagate_uplink_status":null,"qos_policy_id":null,"security_groups":["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"],"status":"DOWN","subnets":[{"id":"9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0","name":"shop-subnet-c7bd157b","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"041e5f88-d340-4fcf-b3a3-065084f950bd","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"tenant_id":"local","show":{"id":"ee79f344-7a50-46d5-87e9-b3be76a82fa4","name":"shop-port-9a039c65","admin_state_up":true,"device_id":"","device_owner":"","allowed_address_pairs":[],"binding:vnic_type":"normal","tenant_id":"local","tags":[],"network_id":"041e5f88-d340-4fcf-b3a3-065084f950bd","kind":"port","mac_address":"fa:16:3e:ee:79:f3","port_security_enabled":true,"security_groups":["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"],"fixed_ips":[{"subnet_id":"9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0","ip_address":"10.1.0.2"}],"status":"DOWN"}},"data":{"default_name":"shop-port-9a039c65"}}');
INSERT INTO "resources" VALUES('fc18006952254133a910b4872659db9b','00752801-b25a-4e5c-a47d-62b1828b3c5f',7,'web','3dae641a-0505-4711-9d50-bad9374d9bf5','{"type":"OS::Nova::Server","label":"OS::Nova::Server","position":3,"status":"CREATE_COMPLETE","reason":"cn1 cell 1","summary":"cn1 cell 1","file":"/srv/stacks/main.yaml","line":19,"requires":["port"],"started":1798211248.325492,"finished":1798211248.3524487,"created_by":1,"built":true}','{"properties":{"deployment_swift_data":{},"flavor":"m1.small","flavor_update_policy":"RESIZE","image":"cirros","image_update_policy":"REBUILD","metadata":{"pw":{"\u0000secret":"canary-0f-the-state"}},"name":{"\u0000secret":"canary-0f-the-state"},"networks":[{"port":"ee79f344-7a50-46d5-87e9-b3be76a82fa4"}],"personality":{},"security_groups":[],"software_config_transport":"POLL_SERVER_CFN","user_data":{"\u0000secret":"echo canary-0f-the-state"},"user_data_format":"HEAT_CFNTOOLS","user_data_update_policy":"REPLACE"},"attributes":{"accessIPv4":"","accessIPv6":"","addresses":{"canary-0f-the-state":[{"addr":"10.1.0.2","version":4,"OS-EXT-IPS-MAC:mac_addr":"fa:16:3e:ee:79:f3","OS-EXT-IPS:type":"fixed","port":"ee79f344-7a50-46d5-87e9-b3be76a82fa4","subnets":[{"id":"9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0","name":"shop-subnet-c7bd157b","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"041e5f88-d340-4fcf-b3a3-065084f950bd","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"network":{"id":"041e5f88-d340-4fcf-b3a3-065084f950bd","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0"]}}],"041e5f88-d340-4fcf-b3a3-065084f950bd":[{"addr":"10.1.0.2","version":4,"OS-EXT-IPS-MAC:mac_addr":"fa:16:3e:ee:79:f3","OS-EXT-IPS:type":"fixed","port":"ee79f344-7a50-46d5-87e9-b3be76a82fa4","subnets":[{"id":"9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0","name":"shop-subnet-c7bd157b","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"041e5f88-d340-4fcf-b3a3-065084f950bd","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"network":{"id":"041e5f88-d340-4fcf-b3a3-065084f950bd","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["9b6f51af-8818-4ab8-8dd9-bc0fd7285fe0"]}}]},"console_urls":{},"first_address":"10.1.0.2","instance_name":"instance-3dae641a","name":{"\u0000secret":"canary-0f-the-state"},"networks":{"canary-0f-the-state":["10.1.0.2"],"041e5f88-d340-4fcf-b3a3-065084f950bd":["10.1.0.2"]},"os_collect_config":{},"tags":[],"show":{"id":"3dae641a-0505-4711-9d50-bad9374d9bf5","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","metadata":{"pw":{"\u0000secret":"canary-0f-the-state"}},"tags":[],"security_groups":[],"scheduler_hints":{},"block_device_mapping_v2":[],"key_name":null,"accessIPv4":"","accessIPv6":"","tenant_id":"local","ports":["ee79f344-7a50-46d5-87e9-b3be76a82fa4"],"volumes":[],"kind":"server","flavor":{"id":"01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc","name":"m1.small","is_public":true,"extra_specs":{},"tenants":[],"vcpus":1,"ram":2048,"disk":20,"ephemeral":0,"swap":0,"kind":"flavor","declared":true},"image":{"id":"29cb156d-55cd-5550-9a89-ffe420f370bd"},"requested_zone":null,"availability_zone":"nova","instance_name":"instance-3dae641a","host":"cn1","cells":[1],"os-extended-volumes:volumes_attached":[]}},"data":{"own_ports":[],"attached":["ee79f344-7a50-46d5-87e9-b3be76a82fa4"]}}');
INSERT INTO "resources" VALUES('b2be7d7185ed4b099cb098f215a20cc2','f0cd43f3-9f8b-4717-824f-9f8e930004ba',3,'bad',NULL,'{"type":"OS::Heat::TestResource","label":"OS::Heat::TestResource","status":"CREATE_FAILED","reason":"the test resource bad failed, as it was told to","file":"/srv/stacks/main.yaml","line":3,"started":1798211248.5051823,"finished":1798211248.5081427,"created_by":1}','{"properties":{"attr_wait_secs":0,"client_name":"","constraint_prop_secs":0,"entity_name":"","fail":true,"update_replace":false,"value":"test_string","wait_secs":0},"data":{"failed":true}}');
INSERT INTO "resources" VALUES('183e20c3a8144460bfaa6e1e4a53e97c','fb735e6d-3e12-4b03-ae7d-4fb03291f718',3,'say',NULL,'{"type":"task","label":"@modules/shell","status":"RUN_COMPLETE","summary":"echo ******","file":"/srv/stacks/jobs.yaml","line":4,"started":1798211248.641283,"finished":1798211248.6517346}','{"properties":{"run":"echo ******"},"attributes":{"output":{"result":"******\n","return_code":0}},"data":{"spec":{"run":"echo canary-0f-the-state"},"spec secrets":{"\u0000secret":["canary-0f-the-state"]},"output":{"result":"canary-0f-the-state\n","return_code":0},"output secrets":{"\u0000secret":["canary-0f-the-state"]}}}');
INSERT INTO "resources" VALUES('142bae52c64547b6bb85c67e3851f077','7e71fddb-2d2c-444b-8a1f-95f9bd442719',2,'slow',NULL,'{"type":"OS::Heat::TestResource","label":"OS::Heat::TestResource","status":"CREATE_IN_PROGRESS","file":"/srv/stacks/cut.yaml","line":3,"started":1798211249.6818118,"created_by":1}','{"properties":{"action_wait_secs":{"create":600},"attr_wait_secs":0,"client_name":"","constraint_prop_secs":0,"entity_name":"","fail":false,"update_replace":false,"value":"test_string","wait_secs":0}}');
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
	PRIMARY KEY (id), 
	UNIQUE (live_name)
);
INSERT INTO "stacks" VALUES('00752801-b25a-4e5c-a47d-62b1828b3c5f','shop','shop','local','CREATE_COMPLETE','',1.79821124821518063541e+09,2,8,'040fd43f265d90b954e76975aec98f0478eaa53ac516bc0db8566c2998cc979c','["disks"]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{"password":{"\u0000secret":"canary-0f-the-state"},"count":1},"outputs":{"echo":{"\u0000secret":"canary-0f-the-state"},"token":{"\u0000secret":"wKeVUqgy5reMIeoU3NoogAZ4K5RLsVep"},"address":"10.1.0.2"},"output_errors":{}}');
INSERT INTO "stacks" VALUES('f0cd43f3-9f8b-4717-824f-9f8e930004ba','broken','broken','local','CREATE_FAILED','bad: the test resource bad failed, as it was told to',1.79821124850175738333e+09,1,3,'466e4d3611230d9ba1aad46da653a9661a5b90499b5bdcb44b1bb0b30338e6ba','[]','{"resource": "bad", "reason": "the test resource bad failed, as it was told to", "file": "/srv/stacks/main.yaml", "line": 3}','{"description":"","template":"/srv/stacks/main.yaml","parameters":{}}');
INSERT INTO "stacks" VALUES('49d1463a-0a73-4489-9703-015fd35137b6','gone',NULL,'local','DELETE_COMPLETE','',1.79821124853160643581e+09,2,6,'4598b5aa77b1dfc3a94fcad4b1546a9dd634ab43fb676fa63e344dc765c57eeb','[]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{},"outputs":{},"output_errors":{}}');
INSERT INTO "stacks" VALUES('fb735e6d-3e12-4b03-ae7d-4fb03291f718','jobs','jobs','(manifest)','RUN_COMPLETE','',1.79821124863438868519e+09,1,3,'63d91cddf350a39a98de223c92b20c0a45f458d3927ef54dee0f0aef4b059be9','[]',NULL,'{"template":"/srv/stacks/jobs.yaml","parameters":{"password":{"\u0000secret":"canary-0f-the-state"}}}');
INSERT INTO "stacks" VALUES('7e71fddb-2d2c-444b-8a1f-95f9bd442719','cut','cut','local','CREATE_IN_PROGRESS','',1.79821124964892458918e+09,1,2,'ed71f4cd7196f001dadab5d075033012b920b2213382b0a0288e566d1ee4768b','[]',NULL,'{"description":"","template":"/srv/stacks/cut.yaml","parameters":{}}');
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
