BEGIN TRANSACTION;
CREATE TABLE about (
	"key" VARCHAR NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "about" VALUES('identity','aee3d3f98bf54e03ac8632afc477399e');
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
INSERT INTO "definitions" VALUES('7e210524108d9e08608cb67bb35960dd71e945f9b4289b54b968d32b4f9aaf05','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  net:\n    type: OS::Neutron::Net\n    properties:\n      name: &id001\n        get_param: password\n  subnet:\n    type: OS::Neutron::Subnet\n    properties:\n      network:\n        get_resource: net\n      cidr: 10.1.0.0/24\n  port:\n    type: OS::Neutron::Port\n    properties:\n      network:\n        get_resource: net\n  web:\n    type: OS::Nova::Server\n    properties:\n      image: cirros\n      flavor: m1.small\n      user_data:\n        str_replace:\n          template: echo PW\n          params:\n            PW: *id001\n      name: *id001\n      metadata:\n        pw: *id001\n      networks:\n      - port:\n          get_resource: port\n  disks:\n    type: OS::Heat::ResourceGroup\n    properties:\n      count:\n        get_param: count\n      resource_def:\n        type: OS::Cinder::Volume\n        properties:\n          size: 10\n  site:\n    type: inner.yaml\n    properties:\n      given: *id001\n  token:\n    type: OS::Heat::RandomString\n    properties: {}\nparameters:\n  password:\n    type: string\n    hidden: true\n    default: canary-0f-the-state-default\n  count:\n    type: number\n    default: 1\noutputs:\n  echo:\n    value:\n      get_attr:\n      - site\n      - echo\n  token:\n    value:\n      get_attr:\n      - token\n      - value\n  address:\n    value:\n      get_attr:\n      - web\n      - first_address\n","/srv/stacks/inner.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  copy:\n    type: OS::Heat::Value\n    properties:\n      value:\n        get_param: given\nparameters:\n  given:\n    type: string\noutputs:\n  echo:\n    value:\n      get_attr:\n      - copy\n      - value\n"},"environments":[],"parameters":{"password":"canary-0f-the-state"}}');
INSERT INTO "definitions" VALUES('e71712572a6fd80bf8bb3aac27f072aca2c4e8d6f6f123d33fd2021a77dbc72f','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  bad:\n    type: OS::Heat::TestResource\n    properties:\n      fail: true\n"},"environments":[],"parameters":{}}');
INSERT INTO "definitions" VALUES('ab8c809a917c55f65e9a7602514a93877de28a3ca6ffa0ac585b208b93ee41fb','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  a:\n    type: OS::Heat::TestResource\n    properties: {}\n"},"environments":[],"parameters":{}}');
INSERT INTO "definitions" VALUES('687f2934af282e3fe26d41060c5699e4d93aec10ce95478c1aabc2ee2c1271ac','{"template":"/srv/stacks/jobs.yaml","files":{"/srv/stacks/jobs.yaml":"var:\n  password: canary-0f-the-state\ntasks:\n- id: say\n  uses: ''@modules/shell''\n  spec:\n    run: echo ${{ var.password }}\n"},"environments":[],"parameters":{"var":{},"env":{},"folder":"/srv/stacks"}}');
INSERT INTO "definitions" VALUES('32ff6f667bc8d82ef0147782c0c175f2119346346415c823f223d30bd07cf666','{"template":"/srv/stacks/cut.yaml","files":{"/srv/stacks/cut.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  slow:\n    type: OS::Heat::TestResource\n    properties:\n      action_wait_secs:\n        create: 600\n"},"environments":[],"parameters":{}}');
CREATE TABLE events (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	time DOUBLE NOT NULL, 
	stack VARCHAR NOT NULL, 
	operation INTEGER NOT NULL, 
	resource TEXT, 
	status VARCHAR NOT NULL, 
	reason TEXT NOT NULL
);
INSERT INTO "events" VALUES(1,1.7982116078036291599e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(2,1.79821160783975911136e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'net','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(3,1.79821160783991289139e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'disks','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(4,1.7982116078527693748e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'site','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(5,1.79821160785364460949e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'token','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(6,1798211607.85401,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'token','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(7,1.79821160787321734433e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'disks/0','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(8,1.7982116078734943867e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'site/copy','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(9,1.79821160787376737588e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'site/copy','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(10,1.79821160792497181891e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'site','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(11,1.79821160798533153527e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'net','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(12,1.79821160803874754907e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'subnet','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(13,1.79821160804419565197e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'disks/0','CREATE_COMPLETE','10 GB');
INSERT INTO "events" VALUES(14,1.79821160804428148262e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'disks','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(15,1.7982116080534076691e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'subnet','CREATE_COMPLETE','10.1.0.0/24');
INSERT INTO "events" VALUES(16,1.79821160805400037758e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'port','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(17,1.79821160809144687652e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'port','CREATE_COMPLETE','10.1.0.2');
INSERT INTO "events" VALUES(18,1.79821160809407305713e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'web','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(19,1.7982116081729104519e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'web','CREATE_IN_PROGRESS','placed on cn1 cell 1');
INSERT INTO "events" VALUES(20,1.79821160817941355699e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,'web','CREATE_COMPLETE','cn1 cell 1');
INSERT INTO "events" VALUES(21,1.79821160820992088317e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(22,1.79821160828907203677e+09,'e443c680-d07c-4c18-8d46-5b762c43e568',2,NULL,'PROTECT_COMPLETE','disks is protected');
INSERT INTO "events" VALUES(23,1.7982116086359238625e+09,'15ffd2c9-e5d1-4041-ae17-76522f18e762',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(24,1.79821160866310143476e+09,'15ffd2c9-e5d1-4041-ae17-76522f18e762',1,'bad','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(25,1.79821160867950415613e+09,'15ffd2c9-e5d1-4041-ae17-76522f18e762',1,'bad','CREATE_FAILED','the test resource bad failed, as it was told to');
INSERT INTO "events" VALUES(26,1.7982116086804685593e+09,'15ffd2c9-e5d1-4041-ae17-76522f18e762',1,NULL,'CREATE_FAILED','bad: the test resource bad failed, as it was told to');
INSERT INTO "events" VALUES(27,1.79821160874220323556e+09,'d29acd22-2fb4-46ec-9546-3679b1ed2f41',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(28,1.79821160877025222777e+09,'d29acd22-2fb4-46ec-9546-3679b1ed2f41',1,'a','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(29,1.79821160878903365133e+09,'d29acd22-2fb4-46ec-9546-3679b1ed2f41',1,'a','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(30,1.79821160878988647456e+09,'d29acd22-2fb4-46ec-9546-3679b1ed2f41',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(31,1.79821160882776761051e+09,'d29acd22-2fb4-46ec-9546-3679b1ed2f41',2,NULL,'DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(32,1.79821160885427856444e+09,'d29acd22-2fb4-46ec-9546-3679b1ed2f41',2,'a','DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(33,1.7982116088711812496e+09,'d29acd22-2fb4-46ec-9546-3679b1ed2f41',2,'a','DELETE_COMPLETE','');
INSERT INTO "events" VALUES(34,1.79821160887192559247e+09,'d29acd22-2fb4-46ec-9546-3679b1ed2f41',2,NULL,'DELETE_COMPLETE','');
INSERT INTO "events" VALUES(35,1798211609.07564,'321a180f-f076-491f-aa1b-a7d93e67ffda',1,NULL,'RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(36,1.79821160911240839953e+09,'321a180f-f076-491f-aa1b-a7d93e67ffda',1,'say','RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(37,1.79821160914592599868e+09,'321a180f-f076-491f-aa1b-a7d93e67ffda',1,'say','RUN_IN_PROGRESS','******');
INSERT INTO "events" VALUES(38,1.79821160914628243449e+09,'321a180f-f076-491f-aa1b-a7d93e67ffda',1,'say','RUN_COMPLETE','');
INSERT INTO "events" VALUES(39,1.79821160914709949488e+09,'321a180f-f076-491f-aa1b-a7d93e67ffda',1,NULL,'RUN_COMPLETE','');
INSERT INTO "events" VALUES(40,1798211613.25893,'f07102e9-1a7c-45a1-97f3-ae93ed8d5bca',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(41,1.79821161334034729001e+09,'f07102e9-1a7c-45a1-97f3-ae93ed8d5bca',1,'slow','CREATE_IN_PROGRESS','');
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
INSERT INTO "local_addresses" VALUES('13f8bf55-c5ac-4411-a9d7-1cd0e13b322a','10.1.0.2','8ea795fe-2ee5-489d-8bdb-2f20520116c0');
CREATE TABLE local_allocations (
	consumer VARCHAR NOT NULL, 
	provider VARCHAR NOT NULL, 
	resource_class VARCHAR NOT NULL, 
	amount BIGINT NOT NULL, 
	PRIMARY KEY (consumer, provider, resource_class)
);
INSERT INTO "local_allocations" VALUES('foreign','cn1-0','VCPU',2);
INSERT INTO "local_allocations" VALUES('6bae3c98-5ca1-48f2-bc6a-876a83008f90','cn1','DISK_GB',20);
INSERT INTO "local_allocations" VALUES('6bae3c98-5ca1-48f2-bc6a-876a83008f90','cn1-1','VCPU',1);
INSERT INTO "local_allocations" VALUES('6bae3c98-5ca1-48f2-bc6a-876a83008f90','cn1-1','MEMORY_MB',2048);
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
INSERT INTO "local_charges" VALUES('ef8e05dd-af1b-4e81-a68c-b780368c0f6c','networks',1);
INSERT INTO "local_charges" VALUES('228a388f-5dbc-4523-8941-5b62b2f5362c','volumes',1);
INSERT INTO "local_charges" VALUES('228a388f-5dbc-4523-8941-5b62b2f5362c','gigabytes',10);
INSERT INTO "local_charges" VALUES('13f8bf55-c5ac-4411-a9d7-1cd0e13b322a','subnets',1);
INSERT INTO "local_charges" VALUES('8ea795fe-2ee5-489d-8bdb-2f20520116c0','ports',1);
INSERT INTO "local_charges" VALUES('6bae3c98-5ca1-48f2-bc6a-876a83008f90','instances',1);
INSERT INTO "local_charges" VALUES('6bae3c98-5ca1-48f2-bc6a-876a83008f90','cores',1);
INSERT INTO "local_charges" VALUES('6bae3c98-5ca1-48f2-bc6a-876a83008f90','ram',2048);
CREATE TABLE local_ledger_revision (
	token VARCHAR NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "local_ledger_revision" VALUES('79b85bfeb0a94312b4cc626233b78d6d');
CREATE TABLE local_links (
	holder VARCHAR NOT NULL, 
	target VARCHAR NOT NULL, 
	PRIMARY KEY (holder, target)
);
INSERT INTO "local_links" VALUES('local','default');
INSERT INTO "local_links" VALUES('ced0b41f-c556-54a5-931e-86160c3bb823','2e1967f7-e55b-5663-acda-09a0ed6094f4');
INSERT INTO "local_links" VALUES('dbc7064e-2b08-580c-babd-2e99d4fc7750','2c5516ca-44e3-57bb-8b58-d9fa4d26be8d');
INSERT INTO "local_links" VALUES('13f8bf55-c5ac-4411-a9d7-1cd0e13b322a','ef8e05dd-af1b-4e81-a68c-b780368c0f6c');
INSERT INTO "local_links" VALUES('8ea795fe-2ee5-489d-8bdb-2f20520116c0','6bae3c98-5ca1-48f2-bc6a-876a83008f90');
INSERT INTO "local_links" VALUES('8ea795fe-2ee5-489d-8bdb-2f20520116c0','ef8e05dd-af1b-4e81-a68c-b780368c0f6c');
INSERT INTO "local_links" VALUES('8ea795fe-2ee5-489d-8bdb-2f20520116c0','13f8bf55-c5ac-4411-a9d7-1cd0e13b322a');
INSERT INTO "local_links" VALUES('8ea795fe-2ee5-489d-8bdb-2f20520116c0','b6cf9a9c-370f-5dec-b398-ce5dacaf08b0');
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
INSERT INTO "local_objects" VALUES(23,'ef8e05dd-af1b-4e81-a68c-b780368c0f6c','network','canary-0f-the-state','2d13fae6cb414d85aaaa6bbeaed93373',0,'{"id": "ef8e05dd-af1b-4e81-a68c-b780368c0f6c", "name": "canary-0f-the-state", "status": "ACTIVE", "admin_state_up": true, "shared": false, "router:external": false, "port_security_enabled": true, "mtu": 1500, "tenant_id": "local", "tags": [], "kind": "network"}');
INSERT INTO "local_objects" VALUES(24,'228a388f-5dbc-4523-8941-5b62b2f5362c','volume','shop-disks-0-64c64ea5','88db1c0f09584b349473558e9c0f88ae',0,'{"id": "228a388f-5dbc-4523-8941-5b62b2f5362c", "name": "shop-disks-0-64c64ea5", "attachments": [], "availability_zone": null, "description": null, "encrypted": false, "metadata": {}, "multiattach": false, "snapshot_id": null, "source_volid": null, "volume_type": "__DEFAULT__", "size": 10, "kind": "volume", "bootable": "false", "created_at": "2026-12-25T15:13:27.961588"}');
INSERT INTO "local_objects" VALUES(25,'13f8bf55-c5ac-4411-a9d7-1cd0e13b322a','subnet','shop-subnet-b5c3e14b','f7a88cffee224e5c8f84fbb018a81344',0,'{"id": "13f8bf55-c5ac-4411-a9d7-1cd0e13b322a", "name": "shop-subnet-b5c3e14b", "ip_version": 4, "enable_dhcp": true, "dns_nameservers": [], "host_routes": [], "tenant_id": "local", "tags": [], "network_id": "ef8e05dd-af1b-4e81-a68c-b780368c0f6c", "cidr": "10.1.0.0/24", "kind": "subnet", "gateway_ip": "10.1.0.1", "allocation_pools": [{"start": "10.1.0.2", "end": "10.1.0.254"}]}');
INSERT INTO "local_objects" VALUES(26,'8ea795fe-2ee5-489d-8bdb-2f20520116c0','port','shop-port-b8629387','a1a9fe30af524ac6b9fdd0bf426c452b',0,'{"id": "8ea795fe-2ee5-489d-8bdb-2f20520116c0", "name": "shop-port-b8629387", "admin_state_up": true, "device_id": "6bae3c98-5ca1-48f2-bc6a-876a83008f90", "device_owner": "compute:nova", "allowed_address_pairs": [], "binding:vnic_type": "normal", "tenant_id": "local", "tags": [], "network_id": "ef8e05dd-af1b-4e81-a68c-b780368c0f6c", "kind": "port", "mac_address": "fa:16:3e:8e:a7:95", "port_security_enabled": true, "security_groups": ["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"], "fixed_ips": [{"subnet_id": "13f8bf55-c5ac-4411-a9d7-1cd0e13b322a", "ip_address": "10.1.0.2"}]}');
INSERT INTO "local_objects" VALUES(27,'6bae3c98-5ca1-48f2-bc6a-876a83008f90','server','canary-0f-the-state','03d9cc89e2e24e0685bbbe9cc494154c',0,'{"id": "6bae3c98-5ca1-48f2-bc6a-876a83008f90", "name": "canary-0f-the-state", "status": "ACTIVE", "metadata": {"pw": "canary-0f-the-state"}, "tags": [], "security_groups": [], "scheduler_hints": {}, "block_device_mapping_v2": [], "key_name": null, "accessIPv4": "", "accessIPv6": "", "tenant_id": "local", "ports": ["8ea795fe-2ee5-489d-8bdb-2f20520116c0"], "volumes": [], "kind": "server", "flavor": {"id": "01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc", "name": "m1.small", "is_public": true, "extra_specs": {}, "tenants": [], "vcpus": 1, "ram": 2048, "disk": 20, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}, "image": {"id": "29cb156d-55cd-5550-9a89-ffe420f370bd"}, "requested_zone": null, "availability_zone": "nova", "instance_name": "instance-6bae3c98", "host": "cn1", "cells": [1]}');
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
INSERT INTO "operations" VALUES('e443c680-d07c-4c18-8d46-5b762c43e568',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'7e210524108d9e08608cb67bb35960dd71e945f9b4289b54b968d32b4f9aaf05',0,1.79821160779166531562e+09,1.79821160820992779734e+09,9,9,NULL,NULL);
INSERT INTO "operations" VALUES('e443c680-d07c-4c18-8d46-5b762c43e568',2,'protect','PROTECT_COMPLETE','operator@workstation',NULL,NULL,0,1.79821160826381945606e+09,1.79821160828907847402e+09,0,0,NULL,NULL);
INSERT INTO "operations" VALUES('15ffd2c9-e5d1-4041-ae17-76522f18e762',1,'create','CREATE_FAILED','operator@workstation',NULL,'e71712572a6fd80bf8bb3aac27f072aca2c4e8d6f6f123d33fd2021a77dbc72f',0,1.79821160863545703887e+09,1.79821160868047428128e+09,0,1,'{"resource": "bad", "reason": "the test resource bad failed, as it was told to", "file": "/srv/stacks/main.yaml", "line": 3}',NULL);
INSERT INTO "operations" VALUES('d29acd22-2fb4-46ec-9546-3679b1ed2f41',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'ab8c809a917c55f65e9a7602514a93877de28a3ca6ffa0ac585b208b93ee41fb',0,1.79821160874166512491e+09,1.79821160878989219668e+09,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('d29acd22-2fb4-46ec-9546-3679b1ed2f41',2,'delete','DELETE_COMPLETE','operator@workstation',NULL,NULL,0,1.79821160882705640793e+09,1798211608.87193,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('321a180f-f076-491f-aa1b-a7d93e67ffda',1,'run','RUN_COMPLETE','operator@workstation',NULL,'687f2934af282e3fe26d41060c5699e4d93aec10ce95478c1aabc2ee2c1271ac',0,1.79821160907493686671e+09,1.79821160914710474016e+09,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('f07102e9-1a7c-45a1-97f3-ae93ed8d5bca',1,'create','CREATE_IN_PROGRESS','operator@workstation','0c9833c8338e4ab982b86ab7c237228b','32ff6f667bc8d82ef0147782c0c175f2119346346415c823f223d30bd07cf666',0,1.7982116132402038574e+09,NULL,0,1,NULL,NULL);
CREATE TABLE plans (
	id VARCHAR NOT NULL, 
	created DOUBLE NOT NULL, 
	contents TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "plans" VALUES('087c1de3-fc33-44fd-9fdf-b004e12268a8',1.79821160857992506029e+09,'{"id": "087c1de3-fc33-44fd-9fdf-b004e12268a8", "stack": "shop", "action": "update", "changes": [{"resource": "net", "type": "OS::Neutron::Net", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "name"}, "diff": [{"property": "name", "before": "******", "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "subnet", "type": "OS::Neutron::Subnet", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": ["net"], "container": false, "deferred": false, "deletion_policy": null, "note": "10.1.0.0/24"}, {"resource": "port", "type": "OS::Neutron::Port", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": ["net", "subnet"], "container": false, "deferred": false, "deletion_policy": null, "note": "10.1.0.2"}, {"resource": "web", "type": "OS::Nova::Server", "action": "replace", "certain": true, "effects": ["data-loss", "downtime"], "cause": {"kind": "property", "name": "user_data"}, "diff": [{"property": "metadata", "before": {"pw": "******"}, "after": {"pw": "******"}}, {"property": "name", "before": "******", "after": "******"}, {"property": "user_data", "before": "******", "after": "******"}], "requires": ["port"], "container": false, "deferred": false, "deletion_policy": "Delete", "note": "cn1 cell 1 \u2192 cn1 cell 0"}, {"resource": "disks", "type": "OS::Heat::ResourceGroup", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "count"}, "diff": [{"property": "count", "before": 1, "after": 2}], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": "1 member"}, {"resource": "disks/0", "type": "OS::Cinder::Volume", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "10 GB"}, {"resource": "disks/1", "type": "OS::Cinder::Volume", "action": "create", "certain": true, "effects": [], "cause": null, "diff": [{"property": "metadata", "before": null, "after": {}}, {"property": "multiattach", "before": null, "after": false}, {"property": "size", "before": null, "after": 10}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "site", "type": "inner.yaml", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "given"}, "diff": [{"property": "given", "before": "******", "after": "******"}], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "site/copy", "type": "OS::Heat::Value", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "value"}, "diff": [{"property": "value", "before": "******", "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "token", "type": "OS::Heat::RandomString", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": ""}], "fit": {"verdict": "fits", "reasons": [], "placements": {"web": {"cn1": {"DISK_GB": 20}, "cn1-0": {"VCPU": 1, "MEMORY_MB": 2048}}}, "usage": [{"provider": "cn1", "host": "cn1", "resource_class": "DISK_GB", "capacity": 1000, "before": 20, "peak": 40, "after": 20, "cell": null}, {"provider": "cn1-0", "host": "cn1", "resource_class": "VCPU", "capacity": 8, "before": 2, "peak": 3, "after": 3, "cell": 0}, {"provider": "cn1-0", "host": "cn1", "resource_class": "MEMORY_MB", "capacity": 16384, "before": 0, "peak": 2048, "after": 2048, "cell": 0}, {"provider": "cn1-1", "host": "cn1", "resource_class": "VCPU", "capacity": 8, "before": 1, "peak": 1, "after": 0, "cell": 1}, {"provider": "cn1-1", "host": "cn1", "resource_class": "MEMORY_MB", "capacity": 16384, "before": 2048, "peak": 2048, "after": 0, "cell": 1}]}, "warnings": [], "refusals": [], "_basis": {"stack_id": "e443c680-d07c-4c18-8d46-5b762c43e568", "revision": 2, "cloud": "local", "definition": {"template": "/srv/stacks/main.yaml", "files": {"/srv/stacks/main.yaml": "heat_template_version: ''2021-04-16''\nresources:\n  net:\n    type: OS::Neutron::Net\n    properties:\n      name: &id001\n        get_param: password\n  subnet:\n    type: OS::Neutron::Subnet\n    properties:\n      network:\n        get_resource: net\n      cidr: 10.1.0.0/24\n  port:\n    type: OS::Neutron::Port\n    properties:\n      network:\n        get_resource: net\n  web:\n    type: OS::Nova::Server\n    properties:\n      image: cirros\n      flavor: m1.small\n      user_data:\n        str_replace:\n          template: echo PW\n          params:\n            PW: *id001\n      name: *id001\n      metadata:\n        pw: *id001\n      networks:\n      - port:\n          get_resource: port\n  disks:\n    type: OS::Heat::ResourceGroup\n    properties:\n      count:\n        get_param: count\n      resource_def:\n        type: OS::Cinder::Volume\n        properties:\n          size: 10\n  site:\n    type: inner.yaml\n    properties:\n      given: *id001\n  token:\n    type: OS::Heat::RandomString\n    properties: {}\nparameters:\n  password:\n    type: string\n    hidden: true\n    default: canary-0f-the-state-default\n  count:\n    type: number\n    default: 1\noutputs:\n  echo:\n    value:\n      get_attr:\n      - site\n      - echo\n  token:\n    value:\n      get_attr:\n      - token\n      - value\n  address:\n    value:\n      get_attr:\n      - web\n      - first_address\n", "/srv/stacks/inner.yaml": "heat_template_version: ''2021-04-16''\nresources:\n  copy:\n    type: OS::Heat::Value\n    properties:\n      value:\n        get_param: given\nparameters:\n  given:\n    type: string\noutputs:\n  echo:\n    value:\n      get_attr:\n      - copy\n      - value\n"}, "environments": [], "parameters": {"password": "canary-0f-the-state-2", "count": 2}}, "rehearse": false, "capacity_revision": "79b85bfeb0a94312b4cc626233b78d6d {}", "observations": {}, "chosen": {"net": "2d13fae6cb414d85aaaa6bbeaed93373", "subnet": "f7a88cffee224e5c8f84fbb018a81344", "port": "a1a9fe30af524ac6b9fdd0bf426c452b", "web": "03d9cc89e2e24e0685bbbe9cc494154c", "disks": "397485e712f64529b3687b7a36666bc4", "disks/0": "88db1c0f09584b349473558e9c0f88ae", "site": "2be54a223e124f7090a01491ebe571f9", "site/copy": "01cfebe5e5284b8982050c8212687769", "token": "4e09d76618a04894be6e5dc491bc5f44"}, "doomed": ["03d9cc89e2e24e0685bbbe9cc494154c"], "forced": {}, "adopted": {}, "protects": [], "spots": {"web": {"allocation": {"cn1": {"DISK_GB": 20}, "cn1-0": {"VCPU": 1, "MEMORY_MB": 2048}}, "host": "cn1", "cells": [0]}}, "waits_for": {}, "undoes": null, "tasks": null, "signal_url": null, "scaling": null, "heat": null}, "parameters": [{"property": "password", "before": "******", "after": "******"}, {"property": "count", "before": 1, "after": 2}], "outputs": [{"property": "echo", "before": "******", "after": "******"}, {"property": "address", "before": "******", "after": {"unknown": true}}]}');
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
INSERT INTO "resources" VALUES('4e09d76618a04894be6e5dc491bc5f44','e443c680-d07c-4c18-8d46-5b762c43e568',2,'token','3ae43ed8-efbb-411c-9fcd-81fd7f6ccd7f','{"type":"OS::Heat::RandomString","label":"OS::Heat::RandomString","position":8,"status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":48,"started":1798211607.8536406,"finished":1798211607.8540072,"created_by":1,"built":true}','{"properties":{"character_classes":[{"class":"lettersdigits","min":1}],"length":32},"attributes":{"value":{"\u0000secret":"uHRw4aq4wPvaDO3Q9mbUxdcwPiE030I9"}},"data":{"value":{"\u0000secret":"uHRw4aq4wPvaDO3Q9mbUxdcwPiE030I9"}}}');
INSERT INTO "resources" VALUES('01cfebe5e5284b8982050c8212687769','e443c680-d07c-4c18-8d46-5b762c43e568',3,'site/copy','6d25edb8-837a-4b94-89c6-2923ae4e9e42','{"type":"OS::Heat::Value","label":"OS::Heat::Value","parent":"2be54a223e124f7090a01491ebe571f9","position":7,"status":"CREATE_COMPLETE","file":"/srv/stacks/inner.yaml","line":3,"started":1798211607.87349,"finished":1798211607.873764,"created_by":1,"built":true}','{"properties":{"value":{"\u0000secret":"canary-0f-the-state"}},"attributes":{"value":{"\u0000secret":"canary-0f-the-state"}}}');
INSERT INTO "resources" VALUES('2be54a223e124f7090a01491ebe571f9','e443c680-d07c-4c18-8d46-5b762c43e568',4,'site','248e5b7f-4715-460f-898f-5d6b57153972','{"type":"template","label":"inner.yaml","container":true,"position":6,"status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":44,"started":1798211607.8527615,"finished":1798211607.9249651,"created_by":1,"built":true}','{"properties":{"given":{"\u0000secret":"canary-0f-the-state"}},"attributes":{"OS::reference":"arn:openstack:heat::local:stacks/shop-site-cca78f98e0bc/248e5b7f-4715-460f-898f-5d6b57153972"},"data":{"parameters":{"given":{"\u0000secret":"canary-0f-the-state"}},"stack_name":"shop-site-cca78f98e0bc"}}');
INSERT INTO "resources" VALUES('2d13fae6cb414d85aaaa6bbeaed93373','e443c680-d07c-4c18-8d46-5b762c43e568',5,'net','ef8e05dd-af1b-4e81-a68c-b780368c0f6c','{"type":"OS::Neutron::Net","label":"OS::Neutron::Net","status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":3,"started":1798211607.8397536,"finished":1798211607.9853272,"created_by":1,"built":true}','{"properties":{"admin_state_up":true,"name":{"\u0000secret":"canary-0f-the-state"},"shared":false,"value_specs":{}},"attributes":{"admin_state_up":true,"l2_adjacency":null,"mtu":1500,"name":{"\u0000secret":"canary-0f-the-state"},"port_security_enabled":true,"qos_policy_id":null,"segments":null,"status":"ACTIVE","subnets":[],"tenant_id":"local","show":{"id":"ef8e05dd-af1b-4e81-a68c-b780368c0f6c","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":[]}}}');
INSERT INTO "resources" VALUES('88db1c0f09584b349473558e9c0f88ae','e443c680-d07c-4c18-8d46-5b762c43e568',7,'disks/0','228a388f-5dbc-4523-8941-5b62b2f5362c','{"type":"OS::Cinder::Volume","label":"OS::Cinder::Volume","parent":"397485e712f64529b3687b7a36666bc4","position":5,"status":"CREATE_COMPLETE","reason":"10 GB","summary":"10 GB","file":"/srv/stacks/main.yaml","line":41,"started":1798211607.8732073,"finished":1798211608.0441926,"created_by":1,"built":true}','{"properties":{"metadata":{},"multiattach":false,"size":10},"attributes":{"attachments":"[]","attachments_list":[],"availability_zone":"nova","bootable":"false","created_at":"2026-12-25T15:13:27.961588","display_description":null,"display_name":"shop-disks-0-64c64ea5","encrypted":"False","metadata":"{}","metadata_values":{},"multiattach":false,"size":"10","snapshot_id":"None","source_volid":"None","status":"available","volume_type":"__DEFAULT__","show":{"id":"228a388f-5dbc-4523-8941-5b62b2f5362c","name":"shop-disks-0-64c64ea5","attachments":[],"availability_zone":"nova","description":null,"encrypted":false,"metadata":{},"multiattach":false,"snapshot_id":null,"source_volid":null,"volume_type":"__DEFAULT__","size":10,"kind":"volume","bootable":"false","created_at":"2026-12-25T15:13:27.961588","status":"available"}},"data":{"default_name":"shop-disks-0-64c64ea5"}}');
INSERT INTO "resources" VALUES('397485e712f64529b3687b7a36666bc4','e443c680-d07c-4c18-8d46-5b762c43e568',7,'disks','3bc1d6dc-c00e-4475-a771-d9613e7517ce','{"type":"OS::Heat::ResourceGroup","label":"OS::Heat::ResourceGroup","container":true,"position":4,"status":"CREATE_COMPLETE","summary":"1 member","file":"/srv/stacks/main.yaml","line":35,"started":1798211607.8399117,"finished":1798211608.0442796,"created_by":1,"built":true}','{"properties":{"count":1,"index_var":"%index%","removal_policies":[],"removal_policies_mode":"append","resource_def":{"properties":{"size":10},"type":"OS::Cinder::Volume"}},"attributes":{"OS::reference":"3bc1d6dc-c00e-4475-a771-d9613e7517ce"},"data":{"removed":[],"stack_name":"shop-disks-1c9cded8d146"}}');
INSERT INTO "resources" VALUES('f7a88cffee224e5c8f84fbb018a81344','e443c680-d07c-4c18-8d46-5b762c43e568',7,'subnet','13f8bf55-c5ac-4411-a9d7-1cd0e13b322a','{"type":"OS::Neutron::Subnet","label":"OS::Neutron::Subnet","position":1,"status":"CREATE_COMPLETE","reason":"10.1.0.0/24","summary":"10.1.0.0/24","file":"/srv/stacks/main.yaml","line":8,"requires":["net"],"started":1798211608.0387433,"finished":1798211608.053404,"created_by":1,"built":true}','{"properties":{"cidr":"10.1.0.0/24","dns_nameservers":[],"enable_dhcp":true,"ip_version":4,"network":"ef8e05dd-af1b-4e81-a68c-b780368c0f6c","value_specs":{}},"attributes":{"allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}],"cidr":"10.1.0.0/24","dns_nameservers":[],"enable_dhcp":true,"gateway_ip":"10.1.0.1","host_routes":[],"ip_version":4,"name":"shop-subnet-b5c3e14b","network_id":"ef8e05dd-af1b-4e81-a68c-b780368c0f6c","tenant_id":"local","show":{"id":"13f8bf55-c5ac-4411-a9d7-1cd0e13b322a","name":"shop-subnet-b5c3e14b","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"ef8e05dd-af1b-4e81-a68c-b780368c0f6c","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}},"data":{"default_name":"shop-subnet-b5c3e14b"}}');
INSERT INTO "resources" VALUES('a1a9fe30af524ac6b9fdd0bf426c452b','e443c680-d07c-4c18-8d46-5b762c43e568',8,'port','8ea795fe-2ee5-489d-8bdb-2f20520116c0','{"type":"OS::Neutron::Port","label":"OS::Neutron::Port","position":2,"status":"CREATE_COMPLETE","reason":"10.1.0.2","summary":"10.1.0.2","file":"/srv/stacks/main.yaml","line":14,"requires":["net","subnet"],"started":1798211608.0539978,"finished":1798211608.091443,"created_by":1,"built":true}','{"properties":{"admin_state_up":true,"binding:vnic_type":"normal","device_id":"","device_owner":"","network":"ef8e05dd-af1b-4e81-a68c-b780368c0f6c","no_fixed_ips":false,"replacement_policy":"AUTO","value_specs":{}},"attributes":{"admin_state_up":true,"allowed_address_pairs":[],"device_id":"","device_owner":"","dns_assignment":null,"fixed_ips":[{"subnet_id":"13f8bf55-c5ac-4411-a9d7-1cd0e13b322a","ip_address":"10.1.0.2"}],"mac_address":"fa:16:3e:8e:a7:95","name":"shop-port-b8629387","network":{"id":"ef8e05dd-af1b-4e81-a68c-b780368c0f6c","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["13f8bf55-c5ac-4411-a9d7-1cd0e13b322a"]},"network_id":"ef8e05dd-af1b-4e81-a68c-b780368c0f6c","port_security_enabled":true,"propagate_uplink_status":null,"qos_policy_id":null,"security_groups":["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"],"status":"DOWN","subnets":[{"id":"13f8bf55-c5ac-4411-a9d7-1cd0e13b322a","name":"shop-subnet-b5c3e14b","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"ef8e05dd-af1b-4e81-a68c-b780368c0f6c","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"tenant_id":"local","show":{"id":"8ea795fe-2ee5-489d-8bdb-2f20520116c0","name":"shop-port-b8629387","admin_state_up":true,"device_id":"","device_owner":"","allowed_address_pairs":[],"binding:vnic_type":"normal","tenant_id":"local","tags":[],"network_id":"ef8e05dd-af1b-4e81-a68c-b780368c0f6c","kind":"port","mac_address":"fa:16:3e:8e:a7:95","port_security_enabled":true,"security_groups":["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"],"fixed_ips":[{"subnet_id":"13f8bf55-c5ac-4411-a9d7-1cd0e13b322a","ip_address":"10.1.0.2"}],"status":"DOWN"}},"data":{"default_name":"shop-port-b8629387"}}');
INSERT INTO "resources" VALUES('03d9cc89e2e24e0685bbbe9cc494154c','e443c680-d07c-4c18-8d46-5b762c43e568',9,'web','6bae3c98-5ca1-48f2-bc6a-876a83008f90','{"type":"OS::Nova::Server","label":"OS::Nova::Server","position":3,"status":"CREATE_COMPLETE","reason":"cn1 cell 1","summary":"cn1 cell 1","file":"/srv/stacks/main.yaml","line":19,"requires":["port"],"started":1798211608.0940697,"finished":1798211608.179411,"created_by":1,"built":true}','{"properties":{"deployment_swift_data":{},"flavor":"m1.small","flavor_update_policy":"RESIZE","image":"cirros","image_update_policy":"REBUILD","metadata":{"pw":{"\u0000secret":"canary-0f-the-state"}},"name":{"\u0000secret":"canary-0f-the-state"},"networks":[{"port":"8ea795fe-2ee5-489d-8bdb-2f20520116c0"}],"personality":{},"security_groups":[],"software_config_transport":"POLL_SERVER_CFN","user_data":{"\u0000secret":"echo canary-0f-the-state"},"user_data_format":"HEAT_CFNTOOLS","user_data_update_policy":"REPLACE"},"attributes":{"accessIPv4":"","accessIPv6":"","addresses":{"\u0000secret":{"canary-0f-the-state":[{"addr":"10.1.0.2","version":4,"OS-EXT-IPS-MAC:mac_addr":"fa:16:3e:8e:a7:95","OS-EXT-IPS:type":"fixed","port":"8ea795fe-2ee5-489d-8bdb-2f20520116c0","subnets":[{"id":"13f8bf55-c5ac-4411-a9d7-1cd0e13b322a","name":"shop-subnet-b5c3e14b","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"ef8e05dd-af1b-4e81-a68c-b780368c0f6c","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"network":{"id":"ef8e05dd-af1b-4e81-a68c-b780368c0f6c","name":"canary-0f-the-state","status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["13f8bf55-c5ac-4411-a9d7-1cd0e13b322a"]}}],"ef8e05dd-af1b-4e81-a68c-b780368c0f6c":[{"addr":"10.1.0.2","version":4,"OS-EXT-IPS-MAC:mac_addr":"fa:16:3e:8e:a7:95","OS-EXT-IPS:type":"fixed","port":"8ea795fe-2ee5-489d-8bdb-2f20520116c0","subnets":[{"id":"13f8bf55-c5ac-4411-a9d7-1cd0e13b322a","name":"shop-subnet-b5c3e14b","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"ef8e05dd-af1b-4e81-a68c-b780368c0f6c","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"network":{"id":"ef8e05dd-af1b-4e81-a68c-b780368c0f6c","name":"canary-0f-the-state","status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["13f8bf55-c5ac-4411-a9d7-1cd0e13b322a"]}}]}},"console_urls":{},"first_address":"10.1.0.2","instance_name":"instance-6bae3c98","name":{"\u0000secret":"canary-0f-the-state"},"networks":{"\u0000secret":{"canary-0f-the-state":["10.1.0.2"],"ef8e05dd-af1b-4e81-a68c-b780368c0f6c":["10.1.0.2"]}},"os_collect_config":{},"tags":[],"show":{"id":"6bae3c98-5ca1-48f2-bc6a-876a83008f90","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","metadata":{"pw":{"\u0000secret":"canary-0f-the-state"}},"tags":[],"security_groups":[],"scheduler_hints":{},"block_device_mapping_v2":[],"key_name":null,"accessIPv4":"","accessIPv6":"","tenant_id":"local","ports":["8ea795fe-2ee5-489d-8bdb-2f20520116c0"],"volumes":[],"kind":"server","flavor":{"id":"01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc","name":"m1.small","is_public":true,"extra_specs":{},"tenants":[],"vcpus":1,"ram":2048,"disk":20,"ephemeral":0,"swap":0,"kind":"flavor","declared":true},"image":{"id":"29cb156d-55cd-5550-9a89-ffe420f370bd"},"requested_zone":null,"availability_zone":"nova","instance_name":"instance-6bae3c98","host":"cn1","cells":[1],"os-extended-volumes:volumes_attached":[]}},"data":{"own_ports":[],"attached":["8ea795fe-2ee5-489d-8bdb-2f20520116c0"]}}');
INSERT INTO "resources" VALUES('6706661023a3424db1506295f514a0a9','15ffd2c9-e5d1-4041-ae17-76522f18e762',3,'bad',NULL,'{"type":"OS::Heat::TestResource","label":"OS::Heat::TestResource","status":"CREATE_FAILED","reason":"the test resource bad failed, as it was told to","file":"/srv/stacks/main.yaml","line":3,"started":1798211608.6630986,"finished":1798211608.6794987,"created_by":1}','{"properties":{"attr_wait_secs":0,"client_name":"","constraint_prop_secs":0,"entity_name":"","fail":true,"update_replace":false,"value":"test_string","wait_secs":0},"data":{"failed":true}}');
INSERT INTO "resources" VALUES('9cba54aa26f84d98a710384facfad1b6','321a180f-f076-491f-aa1b-a7d93e67ffda',3,'say',NULL,'{"type":"task","label":"@modules/shell","status":"RUN_COMPLETE","summary":"echo ******","file":"/srv/stacks/jobs.yaml","line":4,"started":1798211609.1124046,"finished":1798211609.1462796}','{"properties":{"run":"echo ******"},"attributes":{"output":{"result":"******\n","return_code":0}},"data":{"spec":{"run":"echo canary-0f-the-state"},"spec secrets":{"\u0000secret":["canary-0f-the-state"]},"output":{"result":"canary-0f-the-state\n","return_code":0},"output secrets":{"\u0000secret":["canary-0f-the-state"]}}}');
INSERT INTO "resources" VALUES('a860960b55ee4e43a9697dd6f99ac0ea','f07102e9-1a7c-45a1-97f3-ae93ed8d5bca',2,'slow',NULL,'{"type":"OS::Heat::TestResource","label":"OS::Heat::TestResource","status":"CREATE_IN_PROGRESS","file":"/srv/stacks/cut.yaml","line":3,"started":1798211613.3403292,"created_by":1}','{"properties":{"action_wait_secs":{"create":600},"attr_wait_secs":0,"client_name":"","constraint_prop_secs":0,"entity_name":"","fail":false,"update_replace":false,"value":"test_string","wait_secs":0}}');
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
INSERT INTO "stacks" VALUES('e443c680-d07c-4c18-8d46-5b762c43e568','shop','shop','local','CREATE_COMPLETE','',1.79821160779166531562e+09,2,11,'7e210524108d9e08608cb67bb35960dd71e945f9b4289b54b968d32b4f9aaf05','["disks"]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{"password":{"\u0000secret":"canary-0f-the-state"},"count":1},"outputs":{"echo":{"\u0000secret":"canary-0f-the-state"},"token":{"\u0000secret":"uHRw4aq4wPvaDO3Q9mbUxdcwPiE030I9"},"address":{"\u0000secret":"10.1.0.2"}},"output_errors":{}}');
INSERT INTO "stacks" VALUES('15ffd2c9-e5d1-4041-ae17-76522f18e762','broken','broken','local','CREATE_FAILED','bad: the test resource bad failed, as it was told to',1.79821160863545703887e+09,1,3,'e71712572a6fd80bf8bb3aac27f072aca2c4e8d6f6f123d33fd2021a77dbc72f','[]','{"resource": "bad", "reason": "the test resource bad failed, as it was told to", "file": "/srv/stacks/main.yaml", "line": 3}','{"description":"","template":"/srv/stacks/main.yaml","parameters":{}}');
INSERT INTO "stacks" VALUES('d29acd22-2fb4-46ec-9546-3679b1ed2f41','gone',NULL,'local','DELETE_COMPLETE','',1.79821160874166512491e+09,2,6,'ab8c809a917c55f65e9a7602514a93877de28a3ca6ffa0ac585b208b93ee41fb','[]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{},"outputs":{},"output_errors":{}}');
INSERT INTO "stacks" VALUES('321a180f-f076-491f-aa1b-a7d93e67ffda','jobs','jobs','(manifest)','RUN_COMPLETE','',1.79821160907493686671e+09,1,3,'687f2934af282e3fe26d41060c5699e4d93aec10ce95478c1aabc2ee2c1271ac','[]',NULL,'{"template":"/srv/stacks/jobs.yaml","parameters":{"password":{"\u0000secret":"canary-0f-the-state"}}}');
INSERT INTO "stacks" VALUES('f07102e9-1a7c-45a1-97f3-ae93ed8d5bca','cut','cut','local','CREATE_IN_PROGRESS','',1.7982116132402038574e+09,1,2,'32ff6f667bc8d82ef0147782c0c175f2119346346415c823f223d30bd07cf666','[]',NULL,'{"description":"","template":"/srv/stacks/cut.yaml","parameters":{}}');
CREATE INDEX ix_events_stack_seq ON events (stack, seq);
CREATE INDEX ix_messages_lease ON messages (lease);
CREATE INDEX ix_operations_lease ON operations (lease);
CREATE INDEX ix_resources_stack_stamp ON resources (stack, stamp);
CREATE INDEX ix_stacks_name ON stacks (name);
CREATE INDEX ix_local_addresses_port ON local_addresses (port);
CREATE INDEX ix_local_charges_quota ON local_charges (quota);
CREATE INDEX ix_local_links_target ON local_links (target);
CREATE INDEX ix_local_objects_kind ON local_objects (kind);
CREATE INDEX ix_local_objects_name ON local_objects (name);
CREATE INDEX ix_local_objects_token ON local_objects (token);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',41);
COMMIT;
