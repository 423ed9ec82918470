BEGIN TRANSACTION;
CREATE TABLE about (
	"key" VARCHAR NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "about" VALUES('identity','db478912607b4347b3857fa645be0527');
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
INSERT INTO "definitions" VALUES('28e0e1e9a5aae3ed1241ab9c02c2aa20ab95fea711faff133bf05622f78b9526','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  net:\n    type: OS::Neutron::Net\n    properties:\n      name: &id001\n        get_param: password\n  subnet:\n    type: OS::Neutron::Subnet\n    properties:\n      network:\n        get_resource: net\n      cidr: 10.1.0.0/24\n  port:\n    type: OS::Neutron::Port\n    properties:\n      network:\n        get_resource: net\n  web:\n    type: OS::Nova::Server\n    properties:\n      image: cirros\n      flavor: m1.small\n      user_data:\n        str_replace:\n          template: echo PW\n          params:\n            PW: *id001\n      name: *id001\n      metadata:\n        pw: *id001\n      networks:\n      - port:\n          get_resource: port\n  disks:\n    type: OS::Heat::ResourceGroup\n    properties:\n      count:\n        get_param: count\n      resource_def:\n        type: OS::Cinder::Volume\n        properties:\n          size: 10\n  site:\n    type: inner.yaml\n    properties:\n      given: *id001\n  token:\n    type: OS::Heat::RandomString\n    properties: {}\nparameters:\n  password:\n    type: string\n    hidden: true\n    default: canary-0f-the-state-default\n  count:\n    type: number\n    default: 1\noutputs:\n  echo:\n    value:\n      get_attr:\n      - site\n      - echo\n  token:\n    value:\n      get_attr:\n      - token\n      - value\n  address:\n    value:\n      get_attr:\n      - web\n      - first_address\n","/srv/stacks/inner.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  copy:\n    type: OS::Heat::Value\n    properties:\n      value:\n        get_param: given\nparameters:\n  given:\n    type: string\noutputs:\n  echo:\n    value:\n      get_attr:\n      - copy\n      - value\n"},"environments":[],"parameters":{"password":"canary-0f-the-state"}}');
INSERT INTO "definitions" VALUES('77e8f7692c667bf0a29be2790a60b7eb1592f77f0ebbb13e684fde18627f1669','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  bad:\n    type: OS::Heat::TestResource\n    properties:\n      fail: true\n"},"environments":[],"parameters":{}}');
INSERT INTO "definitions" VALUES('74921b12ff63f0ca90ab98b018e97c3a9ffaf0a59b3ec578741b0dcc1b8f0e70','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  a:\n    type: OS::Heat::TestResource\n    properties: {}\n"},"environments":[],"parameters":{}}');
INSERT INTO "definitions" VALUES('30959c891cfea6bb6e31f0c6d06526f1076732840b4ba8e3583bf65a9c5dfb29','{"template":"/srv/stacks/jobs.yaml","files":{"/srv/stacks/jobs.yaml":"var:\n  password: canary-0f-the-state\ntasks:\n- id: say\n  uses: ''@modules/shell''\n  spec:\n    run: echo ${{ var.password }}\n"},"environments":[],"parameters":{"var":{},"env":{},"folder":"/srv/stacks"}}');
INSERT INTO "definitions" VALUES('c625769f679570c780126168f5d54c735e0951b8858287d6e418cb7ccb346da2','{"template":"/srv/stacks/cut.yaml","files":{"/srv/stacks/cut.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  slow:\n    type: OS::Heat::TestResource\n    properties:\n      action_wait_secs:\n        create: 600\n"},"environments":[],"parameters":{}}');
CREATE TABLE events (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	time DOUBLE NOT NULL, 
	stack VARCHAR NOT NULL, 
	operation INTEGER NOT NULL, 
	resource TEXT, 
	status VARCHAR NOT NULL, 
	reason TEXT NOT NULL
);
INSERT INTO "events" VALUES(1,1.79837130951457428934e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(2,1.79837130952154707909e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'net','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(3,1.79837130952171921731e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'disks','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(4,1.79837130952197575572e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'site','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(5,1.79837130952246880533e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'token','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(6,1.79837130952270531653e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'token','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(7,1.79837130952484893801e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'disks/0','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(8,1.79837130952498340605e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'site/copy','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(9,1.79837130952513360978e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'site/copy','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(10,1.7983713095271036625e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'site','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(11,1.79837130953404307365e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'net','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(12,1.7983713095348751545e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'subnet','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(13,1.79837130953720712657e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'disks/0','CREATE_COMPLETE','10 GB');
INSERT INTO "events" VALUES(14,1.79837130953732442857e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'disks','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(15,1.79837130954156827929e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'subnet','CREATE_COMPLETE','10.1.0.0/24');
INSERT INTO "events" VALUES(16,1.79837130954190778731e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'port','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(17,1.79837130954898071289e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'port','CREATE_COMPLETE','10.1.0.2');
INSERT INTO "events" VALUES(18,1.79837130954988193513e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'web','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(19,1.79837130955850028985e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'web','CREATE_IN_PROGRESS','placed on cn1 cell 1');
INSERT INTO "events" VALUES(20,1.79837130956078386305e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,'web','CREATE_COMPLETE','cn1 cell 1');
INSERT INTO "events" VALUES(21,1.79837130956380319597e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(22,1.79837130957478046411e+09,'c8c0269c-4477-456f-824e-891c7f0f18b9',2,NULL,'PROTECT_COMPLETE','disks is protected');
INSERT INTO "events" VALUES(23,1.798371309620459795e+09,'b5ca5a3d-a084-43ed-9399-01f70ec98c7a',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(24,1.79837130962361145015e+09,'b5ca5a3d-a084-43ed-9399-01f70ec98c7a',1,'bad','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(25,1.79837130962470388411e+09,'b5ca5a3d-a084-43ed-9399-01f70ec98c7a',1,'bad','CREATE_FAILED','the test resource bad failed, as it was told to');
INSERT INTO "events" VALUES(26,1.79837130962518143648e+09,'b5ca5a3d-a084-43ed-9399-01f70ec98c7a',1,NULL,'CREATE_FAILED','bad: the test resource bad failed, as it was told to');
INSERT INTO "events" VALUES(27,1.79837130963214874264e+09,'6f80bfea-14c5-4e64-b1c1-ba4d6d333741',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(28,1.79837130963460898398e+09,'6f80bfea-14c5-4e64-b1c1-ba4d6d333741',1,'a','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(29,1.79837130963587522513e+09,'6f80bfea-14c5-4e64-b1c1-ba4d6d333741',1,'a','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(30,1.79837130963624906541e+09,'6f80bfea-14c5-4e64-b1c1-ba4d6d333741',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(31,1.79837130964157056807e+09,'6f80bfea-14c5-4e64-b1c1-ba4d6d333741',2,NULL,'DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(32,1.79837130964375567433e+09,'6f80bfea-14c5-4e64-b1c1-ba4d6d333741',2,'a','DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(33,1.79837130964499235154e+09,'6f80bfea-14c5-4e64-b1c1-ba4d6d333741',2,'a','DELETE_COMPLETE','');
INSERT INTO "events" VALUES(34,1.79837130964532637593e+09,'6f80bfea-14c5-4e64-b1c1-ba4d6d333741',2,NULL,'DELETE_COMPLETE','');
INSERT INTO "events" VALUES(35,1.7983713096930639744e+09,'aef20894-f476-4952-88af-e5d603900045',1,NULL,'RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(36,1.79837130969596409799e+09,'aef20894-f476-4952-88af-e5d603900045',1,'say','RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(37,1.79837130969842410093e+09,'aef20894-f476-4952-88af-e5d603900045',1,'say','RUN_IN_PROGRESS','******');
INSERT INTO "events" VALUES(38,1.79837130969869828222e+09,'aef20894-f476-4952-88af-e5d603900045',1,'say','RUN_COMPLETE','');
INSERT INTO "events" VALUES(39,1.79837130969908905024e+09,'aef20894-f476-4952-88af-e5d603900045',1,NULL,'RUN_COMPLETE','');
INSERT INTO "events" VALUES(40,1.79837131033825016026e+09,'3ddbd0bb-d388-4fc6-b8bd-bfbd713b230e',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(41,1.79837131034562206269e+09,'3ddbd0bb-d388-4fc6-b8bd-bfbd713b230e',1,'slow','CREATE_IN_PROGRESS','');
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
INSERT INTO "local_addresses" VALUES('0f4dac2e-91f6-4f14-ba79-d28b27f73832','10.1.0.2','11804548-97d2-4520-837e-3360f872e9bb');
CREATE TABLE local_allocations (
	consumer VARCHAR NOT NULL, 
	provider VARCHAR NOT NULL, 
	resource_class VARCHAR NOT NULL, 
	amount BIGINT NOT NULL, 
	PRIMARY KEY (consumer, provider, resource_class)
);
INSERT INTO "local_allocations" VALUES('foreign','cn1-0','VCPU',2);
INSERT INTO "local_allocations" VALUES('b8dbd19e-0f4b-40c4-983a-cdf2e388dcca','cn1','DISK_GB',20);
INSERT INTO "local_allocations" VALUES('b8dbd19e-0f4b-40c4-983a-cdf2e388dcca','cn1-1','VCPU',1);
INSERT INTO "local_allocations" VALUES('b8dbd19e-0f4b-40c4-983a-cdf2e388dcca','cn1-1','MEMORY_MB',2048);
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
INSERT INTO "local_charges" VALUES('f4765b3d-5a74-4aae-bb2b-97e7ea72d1af','networks',1);
INSERT INTO "local_charges" VALUES('07d6dee7-db5b-46c1-9c1f-4a5da94653dc','volumes',1);
INSERT INTO "local_charges" VALUES('07d6dee7-db5b-46c1-9c1f-4a5da94653dc','gigabytes',10);
INSERT INTO "local_charges" VALUES('0f4dac2e-91f6-4f14-ba79-d28b27f73832','subnets',1);
INSERT INTO "local_charges" VALUES('11804548-97d2-4520-837e-3360f872e9bb','ports',1);
INSERT INTO "local_charges" VALUES('b8dbd19e-0f4b-40c4-983a-cdf2e388dcca','instances',1);
INSERT INTO "local_charges" VALUES('b8dbd19e-0f4b-40c4-983a-cdf2e388dcca','cores',1);
INSERT INTO "local_charges" VALUES('b8dbd19e-0f4b-40c4-983a-cdf2e388dcca','ram',2048);
CREATE TABLE local_ledger_revision (
	token VARCHAR NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "local_ledger_revision" VALUES('3baffdf7735c4546b7a5786e6ca29e52');
CREATE TABLE local_links (
	holder VARCHAR NOT NULL, 
	target VARCHAR NOT NULL, 
	PRIMARY KEY (holder, target)
);
INSERT INTO "local_links" VALUES('local','default');
INSERT INTO "local_links" VALUES('ced0b41f-c556-54a5-931e-86160c3bb823','2e1967f7-e55b-5663-acda-09a0ed6094f4');
INSERT INTO "local_links" VALUES('dbc7064e-2b08-580c-babd-2e99d4fc7750','2c5516ca-44e3-57bb-8b58-d9fa4d26be8d');
INSERT INTO "local_links" VALUES('0f4dac2e-91f6-4f14-ba79-d28b27f73832','f4765b3d-5a74-4aae-bb2b-97e7ea72d1af');
INSERT INTO "local_links" VALUES('11804548-97d2-4520-837e-3360f872e9bb','0f4dac2e-91f6-4f14-ba79-d28b27f73832');
INSERT INTO "local_links" VALUES('11804548-97d2-4520-837e-3360f872e9bb','b6cf9a9c-370f-5dec-b398-ce5dacaf08b0');
INSERT INTO "local_links" VALUES('11804548-97d2-4520-837e-3360f872e9bb','f4765b3d-5a74-4aae-bb2b-97e7ea72d1af');
INSERT INTO "local_links" VALUES('11804548-97d2-4520-837e-3360f872e9bb','b8dbd19e-0f4b-40c4-983a-cdf2e388dcca');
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
INSERT INTO "local_objects" VALUES(23,'f4765b3d-5a74-4aae-bb2b-97e7ea72d1af','network','canary-0f-the-state','d36a4471334f4787a4c6adaeb2246345',0,'{"id": "f4765b3d-5a74-4aae-bb2b-97e7ea72d1af", "name": "canary-0f-the-state", "status": "ACTIVE", "admin_state_up": true, "shared": false, "router:external": false, "port_security_enabled": true, "mtu": 1500, "tenant_id": "local", "tags": [], "kind": "network"}');
INSERT INTO "local_objects" VALUES(24,'07d6dee7-db5b-46c1-9c1f-4a5da94653dc','volume','shop-disks-0-adc44fec','21e3a34ba6804b7bafb900b940bb6dce',0,'{"id": "07d6dee7-db5b-46c1-9c1f-4a5da94653dc", "name": "shop-disks-0-adc44fec", "attachments": [], "availability_zone": null, "description": null, "encrypted": false, "metadata": {}, "multiattach": false, "snapshot_id": null, "source_volid": null, "volume_type": "__DEFAULT__", "size": 10, "kind": "volume", "bootable": "false", "created_at": "2026-12-27T11:35:09.531770"}');
INSERT INTO "local_objects" VALUES(25,'0f4dac2e-91f6-4f14-ba79-d28b27f73832','subnet','shop-subnet-5b15408d','6541fa2d30404169b7d1835a9a563f52',0,'{"id": "0f4dac2e-91f6-4f14-ba79-d28b27f73832", "name": "shop-subnet-5b15408d", "ip_version": 4, "enable_dhcp": true, "dns_nameservers": [], "host_routes": [], "tenant_id": "local", "tags": [], "network_id": "f4765b3d-5a74-4aae-bb2b-97e7ea72d1af", "cidr": "10.1.0.0/24", "kind": "subnet", "gateway_ip": "10.1.0.1", "allocation_pools": [{"start": "10.1.0.2", "end": "10.1.0.254"}]}');
INSERT INTO "local_objects" VALUES(26,'11804548-97d2-4520-837e-3360f872e9bb','port','shop-port-d825cea4','fec55fa099a842f5891b1a29fc02be80',0,'{"id": "11804548-97d2-4520-837e-3360f872e9bb", "name": "shop-port-d825cea4", "admin_state_up": true, "device_id": "b8dbd19e-0f4b-40c4-983a-cdf2e388dcca", "device_owner": "compute:nova", "allowed_address_pairs": [], "binding:vnic_type": "normal", "tenant_id": "local", "tags": [], "network_id": "f4765b3d-5a74-4aae-bb2b-97e7ea72d1af", "kind": "port", "mac_address": "fa:16:3e:11:80:45", "port_security_enabled": true, "security_groups": ["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"], "fixed_ips": [{"subnet_id": "0f4dac2e-91f6-4f14-ba79-d28b27f73832", "ip_address": "10.1.0.2"}]}');
INSERT INTO "local_objects" VALUES(27,'b8dbd19e-0f4b-40c4-983a-cdf2e388dcca','server','canary-0f-the-state','d7ad7a57b44745a58b8a3c73d2ad7d37',0,'{"id": "b8dbd19e-0f4b-40c4-983a-cdf2e388dcca", "name": "canary-0f-the-state", "status": "ACTIVE", "metadata": {"pw": "canary-0f-the-state"}, "tags": [], "security_groups": [], "scheduler_hints": {}, "block_device_mapping_v2": [], "key_name": null, "accessIPv4": "", "accessIPv6": "", "tenant_id": "local", "ports": ["11804548-97d2-4520-837e-3360f872e9bb"], "volumes": [], "kind": "server", "flavor": {"id": "01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc", "name": "m1.small", "is_public": true, "extra_specs": {}, "tenants": [], "vcpus": 1, "ram": 2048, "disk": 20, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}, "image": {"id": "29cb156d-55cd-5550-9a89-ffe420f370bd"}, "requested_zone": null, "availability_zone": "nova", "instance_name": "instance-b8dbd19e", "host": "cn1", "cells": [1]}');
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
INSERT INTO "operations" VALUES('c8c0269c-4477-456f-824e-891c7f0f18b9',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'28e0e1e9a5aae3ed1241ab9c02c2aa20ab95fea711faff133bf05622f78b9526',0,1.79837130951322102549e+09,1.79837130956380796429e+09,9,9,NULL,NULL);
INSERT INTO "operations" VALUES('c8c0269c-4477-456f-824e-891c7f0f18b9',2,'protect','PROTECT_COMPLETE','operator@workstation',NULL,NULL,0,1.79837130957373046878e+09,1.79837130957478308684e+09,0,0,NULL,NULL);
INSERT INTO "operations" VALUES('b5ca5a3d-a084-43ed-9399-01f70ec98c7a',1,'create','CREATE_FAILED','operator@workstation',NULL,'77e8f7692c667bf0a29be2790a60b7eb1592f77f0ebbb13e684fde18627f1669',0,1.79837130962017631525e+09,1.79837130962518501283e+09,0,1,'{"resource": "bad", "reason": "the test resource bad failed, as it was told to", "file": "/srv/stacks/main.yaml", "line": 3}',NULL);
INSERT INTO "operations" VALUES('6f80bfea-14c5-4e64-b1c1-ba4d6d333741',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'74921b12ff63f0ca90ab98b018e97c3a9ffaf0a59b3ec578741b0dcc1b8f0e70',0,1.79837130963189697268e+09,1.79837130963625192641e+09,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('6f80bfea-14c5-4e64-b1c1-ba4d6d333741',2,'delete','DELETE_COMPLETE','operator@workstation',NULL,NULL,0,1.79837130964122605316e+09,1.79837130964532899857e+09,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('aef20894-f476-4952-88af-e5d603900045',1,'run','RUN_COMPLETE','operator@workstation',NULL,'30959c891cfea6bb6e31f0c6d06526f1076732840b4ba8e3583bf65a9c5dfb29',0,1.79837130969279122352e+09,1.79837130969909310342e+09,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('3ddbd0bb-d388-4fc6-b8bd-bfbd713b230e',1,'create','CREATE_IN_PROGRESS','operator@workstation','02b633dd8b124734887635468a7da8a3','c625769f679570c780126168f5d54c735e0951b8858287d6e418cb7ccb346da2',0,1.79837131033641481401e+09,NULL,0,1,NULL,NULL);
CREATE TABLE plans (
	id VARCHAR NOT NULL, 
	created DOUBLE NOT NULL, 
	contents TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "plans" VALUES('355d4f45-e597-4f2c-b823-1c6fd22a5ffd',1.79837130960948491089e+09,'{"id": "355d4f45-e597-4f2c-b823-1c6fd22a5ffd", "stack": "shop", "action": "update", "changes": [{"resource": "net", "type": "OS::Neutron::Net", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "name"}, "diff": [{"property": "name", "before": "******", "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "subnet", "type": "OS::Neutron::Subnet", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": ["net"], "container": false, "deferred": false, "deletion_policy": null, "note": "10.1.0.0/24"}, {"resource": "port", "type": "OS::Neutron::Port", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": ["net", "subnet"], "container": false, "deferred": false, "deletion_policy": null, "note": "10.1.0.2"}, {"resource": "web", "type": "OS::Nova::Server", "action": "replace", "certain": true, "effects": ["data-loss", "downtime"], "cause": {"kind": "property", "name": "user_data"}, "diff": [{"property": "metadata", "before": {"pw": "******"}, "after": {"pw": "******"}}, {"property": "name", "before": "******", "after": "******"}, {"property": "user_data", "before": "******", "after": "******"}], "requires": ["port"], "container": false, "deferred": false, "deletion_policy": "Delete", "note": "cn1 cell 1 \u2192 cn1 cell 0"}, {"resource": "disks", "type": "OS::Heat::ResourceGroup", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "count"}, "diff": [{"property": "count", "before": 1, "after": 2}], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": "1 member"}, {"resource": "disks/0", "type": "OS::Cinder::Volume", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "10 GB"}, {"resource": "disks/1", "type": "OS::Cinder::Volume", "action": "create", "certain": true, "effects": [], "cause": null, "diff": [{"property": "metadata", "before": null, "after": {}}, {"property": "multiattach", "before": null, "after": false}, {"property": "size", "before": null, "after": 10}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "site", "type": "inner.yaml", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "given"}, "diff": [{"property": "given", "before": "******", "after": "******"}], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "site/copy", "type": "OS::Heat::Value", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "value"}, "diff": [{"property": "value", "before": "******", "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "token", "type": "OS::Heat::RandomString", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": ""}], "fit": {"verdict": "fits", "reasons": [], "placements": {"web": {"cn1": {"DISK_GB": 20}, "cn1-0": {"VCPU": 1, "MEMORY_MB": 2048}}}, "usage": [{"provider": "cn1", "host": "cn1", "resource_class": "DISK_GB", "capacity": 1000, "before": 20, "peak": 40, "after": 20, "cell": null}, {"provider": "cn1-0", "host": "cn1", "resource_class": "VCPU", "capacity": 8, "before": 2, "peak": 3, "after": 3, "cell": 0}, {"provider": "cn1-0", "host": "cn1", "resource_class": "MEMORY_MB", "capacity": 16384, "before": 0, "peak": 2048, "after": 2048, "cell": 0}, {"provider": "cn1-1", "host": "cn1", "resource_class": "VCPU", "capacity": 8, "before": 1, "peak": 1, "after": 0, "cell": 1}, {"provider": "cn1-1", "host": "cn1", "resource_class": "MEMORY_MB", "capacity": 16384, "before": 2048, "peak": 2048, "after": 0, "cell": 1}]}, "warnings": [], "refusals": [], "_basis": {"stack_id": "c8c0269c-4477-456f-824e-891c7f0f18b9", "revision": 2, "cloud": "local", "definition": {"template": "/srv/stacks/main.yaml", "files": {"/srv/stacks/main.yaml": "heat_template_version: ''2021-04-16''\nresources:\n  net:\n    type: OS::Neutron::Net\n    properties:\n      name: &id001\n        get_param: password\n  subnet:\n    type: OS::Neutron::Subnet\n    properties:\n      network:\n        get_resource: net\n      cidr: 10.1.0.0/24\n  port:\n    type: OS::Neutron::Port\n    properties:\n      network:\n        get_resource: net\n  web:\n    type: OS::Nova::Server\n    properties:\n      image: cirros\n      flavor: m1.small\n      user_data:\n        str_replace:\n          template: echo PW\n          params:\n            PW: *id001\n      name: *id001\n      metadata:\n        pw: *id001\n      networks:\n      - port:\n          get_resource: port\n  disks:\n    type: OS::Heat::ResourceGroup\n    properties:\n      count:\n        get_param: count\n      resource_def:\n        type: OS::Cinder::Volume\n        properties:\n          size: 10\n  site:\n    type: inner.yaml\n    properties:\n      given: *id001\n  token:\n    type: OS::Heat::RandomString\n    properties: {}\nparameters:\n  password:\n    type: string\n    hidden: true\n    default: canary-0f-the-state-default\n  count:\n    type: number\n    default: 1\noutputs:\n  echo:\n    value:\n      get_attr:\n      - site\n      - echo\n  token:\n    value:\n      get_attr:\n      - token\n      - value\n  address:\n    value:\n      get_attr:\n      - web\n      - first_address\n", "/srv/stacks/inner.yaml": "heat_template_version: ''2021-04-16''\nresources:\n  copy:\n    type: OS::Heat::Value\n    properties:\n      value:\n        get_param: given\nparameters:\n  given:\n    type: string\noutputs:\n  echo:\n    value:\n      get_attr:\n      - copy\n      - value\n"}, "environments": [], "parameters": {"password": "canary-0f-the-state-2", "count": 2}}, "rehearse": false, "capacity_revision": "3baffdf7735c4546b7a5786e6ca29e52 {}", "refresh": false, "observations": {}, "chosen": {"net": "d36a4471334f4787a4c6adaeb2246345", "subnet": "6541fa2d30404169b7d1835a9a563f52", "port": "fec55fa099a842f5891b1a29fc02be80", "web": "d7ad7a57b44745a58b8a3c73d2ad7d37", "disks": "911df2e0a8804f968ae8672e939e88c0", "disks/0": "21e3a34ba6804b7bafb900b940bb6dce", "site": "bafcf1c20f9448608ec3e9f089504ac6", "site/copy": "8f01740371154435ab73cb3b3ef2fb20", "token": "1757ff65d5404e469b8ee80d36307670"}, "doomed": ["d7ad7a57b44745a58b8a3c73d2ad7d37"], "forced": {}, "adopted": {}, "protects": [], "spots": {"web": {"allocation": {"cn1": {"DISK_GB": 20}, "cn1-0": {"VCPU": 1, "MEMORY_MB": 2048}}, "host": "cn1", "cells": [0]}}, "waits_for": {}, "undoes": null, "tasks": null, "signal_url": null, "scaling": null, "heat": null}, "parameters": [{"property": "password", "before": "******", "after": "******"}, {"property": "count", "before": 1, "after": 2}], "outputs": [{"property": "echo", "before": "******", "after": "******"}, {"property": "address", "before": "******", "after": {"unknown": true}}]}');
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
INSERT INTO "resources" VALUES('1757ff65d5404e469b8ee80d36307670','c8c0269c-4477-456f-824e-891c7f0f18b9',2,'token','18e52c58-133c-46c5-b989-15d0787a010a','{"type":"OS::Heat::RandomString","label":"OS::Heat::RandomString","position":8,"status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":48,"started":1798371309.5224655,"finished":1798371309.522704,"created_by":1,"built":true}','{"properties":{"character_classes":[{"class":"lettersdigits","min":1}],"length":32},"attributes":{"value":{"\u0000secret":"fZEfuJA1BMJMKVgp74ImJUQBytzWkAcR"}},"data":{"value":{"\u0000secret":"fZEfuJA1BMJMKVgp74ImJUQBytzWkAcR"}}}');
INSERT INTO "resources" VALUES('8f01740371154435ab73cb3b3ef2fb20','c8c0269c-4477-456f-824e-891c7f0f18b9',3,'site/copy','ddffd036-7d98-4fb5-9b69-26ae2583073c','{"type":"OS::Heat::Value","label":"OS::Heat::Value","parent":"bafcf1c20f9448608ec3e9f089504ac6","position":7,"status":"CREATE_COMPLETE","file":"/srv/stacks/inner.yaml","line":3,"started":1798371309.5249808,"finished":1798371309.5251315,"created_by":1,"built":true}','{"properties":{"value":{"\u0000secret":"canary-0f-the-state"}},"attributes":{"value":{"\u0000secret":"canary-0f-the-state"}}}');
INSERT INTO "resources" VALUES('bafcf1c20f9448608ec3e9f089504ac6','c8c0269c-4477-456f-824e-891c7f0f18b9',4,'site','4cfdf621-fb2c-439c-a34b-f64d707720b1','{"type":"template","label":"inner.yaml","container":true,"position":6,"status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":44,"started":1798371309.521974,"finished":1798371309.5270996,"created_by":1,"built":true}','{"properties":{"given":{"\u0000secret":"canary-0f-the-state"}},"attributes":{"OS::reference":"arn:openstack:heat::local:stacks/shop-site-9b160c048102/4cfdf621-fb2c-439c-a34b-f64d707720b1"},"data":{"parameters":{"given":{"\u0000secret":"canary-0f-the-state"}},"stack_name":"shop-site-9b160c048102"}}');
INSERT INTO "resources" VALUES('d36a4471334f4787a4c6adaeb2246345','c8c0269c-4477-456f-824e-891c7f0f18b9',4,'net','f4765b3d-5a74-4aae-bb2b-97e7ea72d1af','{"type":"OS::Neutron::Net","label":"OS::Neutron::Net","status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":3,"started":1798371309.521543,"finished":1798371309.5340397,"created_by":1,"built":true}','{"properties":{"admin_state_up":true,"name":{"\u0000secret":"canary-0f-the-state"},"shared":false,"value_specs":{}},"attributes":{"admin_state_up":true,"l2_adjacency":null,"mtu":1500,"name":{"\u0000secret":"canary-0f-the-state"},"port_security_enabled":true,"qos_policy_id":null,"segments":null,"status":"ACTIVE","subnets":[],"tenant_id":"local","show":{"id":"f4765b3d-5a74-4aae-bb2b-97e7ea72d1af","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":[]}}}');
INSERT INTO "resources" VALUES('21e3a34ba6804b7bafb900b940bb6dce','c8c0269c-4477-456f-824e-891c7f0f18b9',5,'disks/0','07d6dee7-db5b-46c1-9c1f-4a5da94653dc','{"type":"OS::Cinder::Volume","label":"OS::Cinder::Volume","parent":"911df2e0a8804f968ae8672e939e88c0","position":5,"status":"CREATE_COMPLETE","reason":"10 GB","summary":"10 GB","file":"/srv/stacks/main.yaml","line":41,"started":1798371309.5248454,"finished":1798371309.5372047,"created_by":1,"built":true}','{"properties":{"metadata":{},"multiattach":false,"size":10},"attributes":{"attachments":"[]","attachments_list":[],"availability_zone":"nova","bootable":"false","created_at":"2026-12-27T11:35:09.531770","display_description":null,"display_name":"shop-disks-0-adc44fec","encrypted":"False","metadata":"{}","metadata_values":{},"multiattach":false,"size":"10","snapshot_id":"None","source_volid":"None","status":"available","volume_type":"__DEFAULT__","show":{"id":"07d6dee7-db5b-46c1-9c1f-4a5da94653dc","name":"shop-disks-0-adc44fec","attachments":[],"availability_zone":"nova","description":null,"encrypted":false,"metadata":{},"multiattach":false,"snapshot_id":null,"source_volid":null,"volume_type":"__DEFAULT__","size":10,"kind":"volume","bootable":"false","created_at":"2026-12-27T11:35:09.531770","status":"available"}},"data":{"default_name":"shop-disks-0-adc44fec"}}');
INSERT INTO "resources" VALUES('911df2e0a8804f968ae8672e939e88c0','c8c0269c-4477-456f-824e-891c7f0f18b9',5,'disks','edd4ae9b-38c4-4501-966b-85917be21b80','{"type":"OS::Heat::ResourceGroup","label":"OS::Heat::ResourceGroup","container":true,"position":4,"status":"CREATE_COMPLETE","summary":"1 member","file":"/srv/stacks/main.yaml","line":35,"started":1798371309.5217173,"finished":1798371309.5373228,"created_by":1,"built":true}','{"properties":{"count":1,"index_var":"%index%","removal_policies":[],"removal_policies_mode":"append","resource_def":{"properties":{"size":10},"type":"OS::Cinder::Volume"}},"attributes":{"OS::reference":"edd4ae9b-38c4-4501-966b-85917be21b80"},"data":{"removed":[],"stack_name":"shop-disks-8e8450026d12"}}');
INSERT INTO "resources" VALUES('6541fa2d30404169b7d1835a9a563f52','c8c0269c-4477-456f-824e-891c7f0f18b9',5,'subnet','0f4dac2e-91f6-4f14-ba79-d28b27f73832','{"type":"OS::Neutron::Subnet","label":"OS::Neutron::Subnet","position":1,"status":"CREATE_COMPLETE","reason":"10.1.0.0/24","summary":"10.1.0.0/24","file":"/srv/stacks/main.yaml","line":8,"requires":["net"],"started":1798371309.5348718,"finished":1798371309.5415664,"created_by":1,"built":true}','{"properties":{"cidr":"10.1.0.0/24","dns_nameservers":[],"enable_dhcp":true,"ip_version":4,"network":"f4765b3d-5a74-4aae-bb2b-97e7ea72d1af","value_specs":{}},"attributes":{"allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}],"cidr":"10.1.0.0/24","dns_nameservers":[],"enable_dhcp":true,"gateway_ip":"10.1.0.1","host_routes":[],"ip_version":4,"name":"shop-subnet-5b15408d","network_id":"f4765b3d-5a74-4aae-bb2b-97e7ea72d1af","tenant_id":"local","show":{"id":"0f4dac2e-91f6-4f14-ba79-d28b27f73832","name":"shop-subnet-5b15408d","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"f4765b3d-5a74-4aae-bb2b-97e7ea72d1af","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}},"data":{"default_name":"shop-subnet-5b15408d"}}');
INSERT INTO "resources" VALUES('fec55fa099a842f5891b1a29fc02be80','c8c0269c-4477-456f-824e-891c7f0f18b9',6,'port','11804548-97d2-4520-837e-3360f872e9bb','{"type":"OS::Neutron::Port","label":"OS::Neutron::Port","position":2,"status":"CREATE_COMPLETE","reason":"10.1.0.2","summary":"10.1.0.2","file":"/srv/stacks/main.yaml","line":14,"requires":["net","subnet"],"started":1798371309.5419064,"finished":1798371309.5489783,"created_by":1,"built":true}','{"properties":{"admin_state_up":true,"binding:vnic_type":"normal","device_id":"","device_owner":"","network":"f4765b3d-5a74-4aae-bb2b-97e7ea72d1af","no_fixed_ips":false,"replacement_policy":"AUTO","value_specs":{}},"attributes":{"admin_state_up":true,"allowed_address_pairs":[],"device_id":"","device_owner":"","dns_assignment":null,"fixed_ips":[{"subnet_id":"0f4dac2e-91f6-4f14-ba79-d28b27f73832","ip_address":"10.1.0.2"}],"mac_address":"fa:16:3e:11:80:45","name":"shop-port-d825cea4","network":{"id":"f4765b3d-5a74-4aae-bb2b-97e7ea72d1af","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["0f4dac2e-91f6-4f14-ba79-d28b27f73832"]},"network_id":"f4765b3d-5a74-4aae-bb2b-97e7ea72d1af","port_security_enabled":true,"propagate_uplink_status":null,"qos_policy_id":null,"security_groups":["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"],"status":"DOWN","subnets":[{"id":"0f4dac2e-91f6-4f14-ba79-d28b27f73832","name":"shop-subnet-5b15408d","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"f4765b3d-5a74-4aae-bb2b-97e7ea72d1af","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"tenant_id":"local","show":{"id":"11804548-97d2-4520-837e-3360f872e9bb","name":"shop-port-d825cea4","admin_state_up":true,"device_id":"","device_owner":"","allowed_address_pairs":[],"binding:vnic_type":"normal","tenant_id":"local","tags":[],"network_id":"f4765b3d-5a74-4aae-bb2b-97e7ea72d1af","kind":"port","mac_address":"fa:16:3e:11:80:45","port_security_enabled":true,"security_groups":["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"],"fixed_ips":[{"subnet_id":"0f4dac2e-91f6-4f14-ba79-d28b27f73832","ip_address":"10.1.0.2"}],"status":"DOWN"}},"data":{"default_name":"shop-port-d825cea4"}}');
INSERT INTO "resources" VALUES('d7ad7a57b44745a58b8a3c73d2ad7d37','c8c0269c-4477-456f-824e-891c7f0f18b9',7,'web','b8dbd19e-0f4b-40c4-983a-cdf2e388dcca','{"type":"OS::Nova::Server","label":"OS::Nova::Server","position":3,"status":"CREATE_COMPLETE","reason":"cn1 cell 1","summary":"cn1 cell 1","file":"/srv/stacks/main.yaml","line":19,"requires":["port"],"started":1798371309.5498798,"finished":1798371309.5607817,"created_by":1,"built":true}','{"properties":{"deployment_swift_data":{},"flavor":"m1.small","flavor_update_policy":"RESIZE","image":"cirros","image_update_policy":"REBUILD","metadata":{"pw":{"\u0000secret":"canary-0f-the-state"}},"name":{"\u0000secret":"canary-0f-the-state"},"networks":[{"port":"11804548-97d2-4520-837e-3360f872e9bb"}],"personality":{},"security_groups":[],"software_config_transport":"POLL_SERVER_CFN","user_data":{"\u0000secret":"echo canary-0f-the-state"},"user_data_format":"HEAT_CFNTOOLS","user_data_update_policy":"REPLACE"},"attributes":{"accessIPv4":"","accessIPv6":"","addresses":{"\u0000secret":{"canary-0f-the-state":[{"addr":"10.1.0.2","version":4,"OS-EXT-IPS-MAC:mac_addr":"fa:16:3e:11:80:45","OS-EXT-IPS:type":"fixed","port":"11804548-97d2-4520-837e-3360f872e9bb","subnets":[{"id":"0f4dac2e-91f6-4f14-ba79-d28b27f73832","name":"shop-subnet-5b15408d","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"f4765b3d-5a74-4aae-bb2b-97e7ea72d1af","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"network":{"id":"f4765b3d-5a74-4aae-bb2b-97e7ea72d1af","name":"canary-0f-the-state","status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["0f4dac2e-91f6-4f14-ba79-d28b27f73832"]}}],"f4765b3d-5a74-4aae-bb2b-97e7ea72d1af":[{"addr":"10.1.0.2","version":4,"OS-EXT-IPS-MAC:mac_addr":"fa:16:3e:11:80:45","OS-EXT-IPS:type":"fixed","port":"11804548-97d2-4520-837e-3360f872e9bb","subnets":[{"id":"0f4dac2e-91f6-4f14-ba79-d28b27f73832","name":"shop-subnet-5b15408d","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"f4765b3d-5a74-4aae-bb2b-97e7ea72d1af","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"network":{"id":"f4765b3d-5a74-4aae-bb2b-97e7ea72d1af","name":"canary-0f-the-state","status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["0f4dac2e-91f6-4f14-ba79-d28b27f73832"]}}]}},"console_urls":{},"first_address":"10.1.0.2","instance_name":"instance-b8dbd19e","name":{"\u0000secret":"canary-0f-the-state"},"networks":{"\u0000secret":{"canary-0f-the-state":["10.1.0.2"],"f4765b3d-5a74-4aae-bb2b-97e7ea72d1af":["10.1.0.2"]}},"os_collect_config":{},"tags":[],"show":{"id":"b8dbd19e-0f4b-40c4-983a-cdf2e388dcca","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","metadata":{"pw":{"\u0000secret":"canary-0f-the-state"}},"tags":[],"security_groups":[],"scheduler_hints":{},"block_device_mapping_v2":[],"key_name":null,"accessIPv4":"","accessIPv6":"","tenant_id":"local","ports":["11804548-97d2-4520-837e-3360f872e9bb"],"volumes":[],"kind":"server","flavor":{"id":"01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc","name":"m1.small","is_public":true,"extra_specs":{},"tenants":[],"vcpus":1,"ram":2048,"disk":20,"ephemeral":0,"swap":0,"kind":"flavor","declared":true},"image":{"id":"29cb156d-55cd-5550-9a89-ffe420f370bd"},"requested_zone":null,"availability_zone":"nova","instance_name":"instance-b8dbd19e","host":"cn1","cells":[1],"os-extended-volumes:volumes_attached":[]}},"data":{"own_ports":[],"attached":["11804548-97d2-4520-837e-3360f872e9bb"]}}');
INSERT INTO "resources" VALUES('8fca5e2cd494478cbf536efe0106af71','b5ca5a3d-a084-43ed-9399-01f70ec98c7a',3,'bad',NULL,'{"type":"OS::Heat::TestResource","label":"OS::Heat::TestResource","status":"CREATE_FAILED","reason":"the test resource bad failed, as it was told to","file":"/srv/stacks/main.yaml","line":3,"started":1798371309.6236086,"finished":1798371309.624701,"created_by":1}','{"properties":{"attr_wait_secs":0,"client_name":"","constraint_prop_secs":0,"entity_name":"","fail":true,"update_replace":false,"value":"test_string","wait_secs":0},"data":{"failed":true}}');
INSERT INTO "resources" VALUES('1d7dbd44ac3e4045bf6bbc5878f8f4d9','aef20894-f476-4952-88af-e5d603900045',3,'say',NULL,'{"type":"task","label":"@modules/shell","status":"RUN_COMPLETE","summary":"echo ******","file":"/srv/stacks/jobs.yaml","line":4,"started":1798371309.6959598,"finished":1798371309.698696}','{"properties":{"run":"echo ******"},"attributes":{"output":{"result":"******\n","return_code":0}},"data":{"spec":{"run":"echo canary-0f-the-state"},"spec secrets":{"\u0000secret":["canary-0f-the-state"]},"output":{"result":"canary-0f-the-state\n","return_code":0},"output secrets":{"\u0000secret":["canary-0f-the-state"]}}}');
INSERT INTO "resources" VALUES('cc69073aff0440b38704726899384b83','3ddbd0bb-d388-4fc6-b8bd-bfbd713b230e',2,'slow',NULL,'{"type":"OS::Heat::TestResource","label":"OS::Heat::TestResource","status":"CREATE_IN_PROGRESS","file":"/srv/stacks/cut.yaml","line":3,"started":1798371310.3456166,"created_by":1}','{"properties":{"action_wait_secs":{"create":600},"attr_wait_secs":0,"client_name":"","constraint_prop_secs":0,"entity_name":"","fail":false,"update_replace":false,"value":"test_string","wait_secs":0}}');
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
INSERT INTO "stacks" VALUES('c8c0269c-4477-456f-824e-891c7f0f18b9','shop','shop','local','CREATE_COMPLETE','',1.79837130951322102549e+09,2,8,'28e0e1e9a5aae3ed1241ab9c02c2aa20ab95fea711faff133bf05622f78b9526','["disks"]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{"password":{"\u0000secret":"canary-0f-the-state"},"count":1},"outputs":{"echo":{"\u0000secret":"canary-0f-the-state"},"token":{"\u0000secret":"fZEfuJA1BMJMKVgp74ImJUQBytzWkAcR"},"address":{"\u0000secret":"10.1.0.2"}},"output_errors":{}}');
INSERT INTO "stacks" VALUES('b5ca5a3d-a084-43ed-9399-01f70ec98c7a','broken','broken','local','CREATE_FAILED','bad: the test resource bad failed, as it was told to',1.79837130962017631525e+09,1,3,'77e8f7692c667bf0a29be2790a60b7eb1592f77f0ebbb13e684fde18627f1669','[]','{"resource": "bad", "reason": "the test resource bad failed, as it was told to", "file": "/srv/stacks/main.yaml", "line": 3}','{"description":"","template":"/srv/stacks/main.yaml","parameters":{}}');
INSERT INTO "stacks" VALUES('6f80bfea-14c5-4e64-b1c1-ba4d6d333741','gone',NULL,'local','DELETE_COMPLETE','',1.79837130963189697268e+09,2,6,'74921b12ff63f0ca90ab98b018e97c3a9ffaf0a59b3ec578741b0dcc1b8f0e70','[]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{},"outputs":{},"output_errors":{}}');
INSERT INTO "stacks" VALUES('aef20894-f476-4952-88af-e5d603900045','jobs','jobs','(manifest)','RUN_COMPLETE','',1.79837130969279122352e+09,1,3,'30959c891cfea6bb6e31f0c6d06526f1076732840b4ba8e3583bf65a9c5dfb29','[]',NULL,'{"template":"/srv/stacks/jobs.yaml","parameters":{"password":{"\u0000secret":"canary-0f-the-state"}}}');
INSERT INTO "stacks" VALUES('3ddbd0bb-d388-4fc6-b8bd-bfbd713b230e','cut','cut','local','CREATE_IN_PROGRESS','',1.79837131033641481401e+09,1,2,'c625769f679570c780126168f5d54c735e0951b8858287d6e418cb7ccb346da2','[]',NULL,'{"description":"","template":"/srv/stacks/cut.yaml","parameters":{}}');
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
