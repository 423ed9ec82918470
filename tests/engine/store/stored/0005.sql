BEGIN TRANSACTION;
CREATE TABLE about (
	"key" VARCHAR NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "about" VALUES('identity','2d4372f1f46c44febc9d68001b874638');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0005');
CREATE TABLE definitions (
	id VARCHAR NOT NULL, 
	contents TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "definitions" VALUES('6193e51cb08a21c0f666fec8265be408bf39dd316e5ac4dd3e14674e15646f04','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  net:\n    type: OS::Neutron::Net\n    properties:\n      name: &id001\n        get_param: password\n  subnet:\n    type: OS::Neutron::Subnet\n    properties:\n      network:\n        get_resource: net\n      cidr: 10.1.0.0/24\n  port:\n    type: OS::Neutron::Port\n    properties:\n      network:\n        get_resource: net\n  web:\n    type: OS::Nova::Server\n    properties:\n      image: cirros\n      flavor: m1.small\n      user_data:\n        str_replace:\n          template: echo PW\n          params:\n            PW: *id001\n      name: *id001\n      metadata:\n        pw: *id001\n      networks:\n      - port:\n          get_resource: port\n  disks:\n    type: OS::Heat::ResourceGroup\n    properties:\n      count:\n        get_param: count\n      resource_def:\n        type: OS::Cinder::Volume\n        properties:\n          size: 10\n  site:\n    type: inner.yaml\n    properties:\n      given: *id001\n  token:\n    type: OS::Heat::RandomString\n    properties: {}\nparameters:\n  password:\n    type: string\n    hidden: true\n    default: canary-0f-the-state-default\n  count:\n    type: number\n    default: 1\noutputs:\n  echo:\n    value:\n      get_attr:\n      - site\n      - echo\n  token:\n    value:\n      get_attr:\n      - token\n      - value\n  address:\n    value:\n      get_attr:\n      - web\n      - first_address\n","/srv/stacks/inner.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  copy:\n    type: OS::Heat::Value\n    properties:\n      value:\n        get_param: given\nparameters:\n  given:\n    type: string\noutputs:\n  echo:\n    value:\n      get_attr:\n      - copy\n      - value\n"},"environments":[],"parameters":{"password":"canary-0f-the-state"},"secrets":{"password":["canary-0f-the-state","canary-0f-the-state-default"]},"stripped":["/srv/stacks/inner.yaml","/srv/stacks/main.yaml"],"search_dirs":[],"url_dirs":{},"found_at":{}}');
INSERT INTO "definitions" VALUES('7a4af684e69c360fa7d3b15eb55557e59f863bf9c33eb1268ab1c1bb4be228b5','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  bad:\n    type: OS::Heat::TestResource\n    properties:\n      fail: true\n"},"environments":[],"parameters":{},"secrets":{},"stripped":["/srv/stacks/main.yaml"],"search_dirs":[],"url_dirs":{},"found_at":{}}');
INSERT INTO "definitions" VALUES('48432a8cace732459bc1f2f2e468bb31c4083592ad7fb2bc2b58cbb6a97eaf86','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  a:\n    type: OS::Heat::TestResource\n    properties: {}\n"},"environments":[],"parameters":{},"secrets":{},"stripped":["/srv/stacks/main.yaml"],"search_dirs":[],"url_dirs":{},"found_at":{}}');
INSERT INTO "definitions" VALUES('30d1f60c58541aeb31c97300b96d34509b5e84799195bf498fc921d9823b9e34','{"template":"/srv/stacks/jobs.yaml","files":{"/srv/stacks/jobs.yaml":"var:\n  password: canary-0f-the-state\ntasks:\n- id: say\n  uses: ''@modules/shell''\n  spec:\n    run: echo ${{ var.password }}\n"},"environments":[],"parameters":{"var":{},"env":{},"folder":"/srv/stacks"},"secrets":{"":["canary-0f-the-state"]},"stripped":[],"search_dirs":[],"url_dirs":{},"found_at":{}}');
INSERT INTO "definitions" VALUES('0b6ff3e6b36c17f2e473305fd59b2c8d380766cfb348e522d9ecac4a97dc19f5','{"template":"/srv/stacks/cut.yaml","files":{"/srv/stacks/cut.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  slow:\n    type: OS::Heat::TestResource\n    properties:\n      action_wait_secs:\n        create: 600\n"},"environments":[],"parameters":{},"secrets":{},"stripped":["/srv/stacks/cut.yaml"],"search_dirs":[],"url_dirs":{},"found_at":{}}');
CREATE TABLE events (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	time DOUBLE NOT NULL, 
	stack VARCHAR NOT NULL, 
	operation INTEGER NOT NULL, 
	resource TEXT, 
	status VARCHAR NOT NULL, 
	reason TEXT NOT NULL
);
INSERT INTO "events" VALUES(1,1798698577.1901932,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(2,1798698577.1991539,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'net','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(3,1798698577.1995359,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'disks','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(4,1798698577.1999288,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'site','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(5,1798698577.200573,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'token','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(6,1798698577.2009792,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'token','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(7,1798698577.2031395,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'disks/0','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(8,1798698577.2038784,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'site/copy','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(9,1798698577.2041142,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'site/copy','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(10,1798698577.2054029,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'site','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(11,1798698577.2097933,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'disks/0','CREATE_COMPLETE','10 GB');
INSERT INTO "events" VALUES(12,1798698577.2098413,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'disks','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(13,1798698577.2106502,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'net','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(14,1798698577.2111962,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'subnet','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(15,1798698577.2146041,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'subnet','CREATE_COMPLETE','10.1.0.0/24');
INSERT INTO "events" VALUES(16,1798698577.2149146,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'port','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(17,1798698577.2225397,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'port','CREATE_COMPLETE','10.1.0.2');
INSERT INTO "events" VALUES(18,1798698577.2233117,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'web','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(19,1798698577.2292407,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'web','CREATE_IN_PROGRESS','placed on cn1 cell 1');
INSERT INTO "events" VALUES(20,1798698577.2314534,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,'web','CREATE_COMPLETE','cn1 cell 1');
INSERT INTO "events" VALUES(21,1798698577.2354622,'ddfad35a-2129-4749-b3bb-7f1c35870838',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(22,1798698577.2466769,'ddfad35a-2129-4749-b3bb-7f1c35870838',2,NULL,'PROTECT_COMPLETE','disks is protected');
INSERT INTO "events" VALUES(23,1798698577.30934,'572250f8-a301-4058-ac9f-8994a3055813',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(24,1798698577.3121181,'572250f8-a301-4058-ac9f-8994a3055813',1,'bad','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(25,1798698577.3133116,'572250f8-a301-4058-ac9f-8994a3055813',1,'bad','CREATE_FAILED','the test resource bad failed, as it was told to');
INSERT INTO "events" VALUES(26,1798698577.3137322,'572250f8-a301-4058-ac9f-8994a3055813',1,NULL,'CREATE_FAILED','bad: the test resource bad failed, as it was told to');
INSERT INTO "events" VALUES(27,1798698577.3216364,'7fc7a6c5-e5d1-48a5-9166-bbd355500d70',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(28,1798698577.3242538,'7fc7a6c5-e5d1-48a5-9166-bbd355500d70',1,'a','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(29,1798698577.3255739,'7fc7a6c5-e5d1-48a5-9166-bbd355500d70',1,'a','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(30,1798698577.3261814,'7fc7a6c5-e5d1-48a5-9166-bbd355500d70',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(31,1798698577.3346789,'7fc7a6c5-e5d1-48a5-9166-bbd355500d70',2,NULL,'DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(32,1798698577.3368979,'7fc7a6c5-e5d1-48a5-9166-bbd355500d70',2,'a','DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(33,1798698577.3373988,'7fc7a6c5-e5d1-48a5-9166-bbd355500d70',2,'a','DELETE_COMPLETE','');
INSERT INTO "events" VALUES(34,1798698577.3377807,'7fc7a6c5-e5d1-48a5-9166-bbd355500d70',2,NULL,'DELETE_COMPLETE','');
INSERT INTO "events" VALUES(35,1798698577.4466667,'844fc5af-726f-4d8c-a0cc-fa18971f400e',1,NULL,'RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(36,1798698577.4492762,'844fc5af-726f-4d8c-a0cc-fa18971f400e',1,'say','RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(37,1798698577.4539316,'844fc5af-726f-4d8c-a0cc-fa18971f400e',1,'say','RUN_IN_PROGRESS','******');
INSERT INTO "events" VALUES(38,1798698577.4543717,'844fc5af-726f-4d8c-a0cc-fa18971f400e',1,'say','RUN_COMPLETE','');
INSERT INTO "events" VALUES(39,1798698577.4551241,'844fc5af-726f-4d8c-a0cc-fa18971f400e',1,NULL,'RUN_COMPLETE','');
INSERT INTO "events" VALUES(40,1798698578.1504462,'bf8f2285-df34-4c4d-99f9-73d477c07b24',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(41,1798698578.1566298,'bf8f2285-df34-4c4d-99f9-73d477c07b24',1,'slow','CREATE_IN_PROGRESS','');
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
INSERT INTO "local_addresses" VALUES('33763d65-0b59-4891-8e7e-7f98ee1c2d1d','10.1.0.2','79c7c5be-1f33-441f-83f0-8378e9233cd0');
CREATE TABLE local_allocations (
	consumer VARCHAR NOT NULL, 
	provider VARCHAR NOT NULL, 
	resource_class VARCHAR NOT NULL, 
	amount BIGINT NOT NULL, 
	PRIMARY KEY (consumer, provider, resource_class)
);
INSERT INTO "local_allocations" VALUES('foreign','cn1-0','VCPU',2);
INSERT INTO "local_allocations" VALUES('c667b50a-e747-4fc5-9be5-394bb3ec761a','cn1','DISK_GB',20);
INSERT INTO "local_allocations" VALUES('c667b50a-e747-4fc5-9be5-394bb3ec761a','cn1-1','VCPU',1);
INSERT INTO "local_allocations" VALUES('c667b50a-e747-4fc5-9be5-394bb3ec761a','cn1-1','MEMORY_MB',2048);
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
INSERT INTO "local_charges" VALUES('3c7a2f7f-b9f5-474a-b035-b876a0f9802c','networks',1);
INSERT INTO "local_charges" VALUES('ed56a1e7-7e27-4609-b0e0-2c29ad2a1c87','volumes',1);
INSERT INTO "local_charges" VALUES('ed56a1e7-7e27-4609-b0e0-2c29ad2a1c87','gigabytes',10);
INSERT INTO "local_charges" VALUES('ed56a1e7-7e27-4609-b0e0-2c29ad2a1c87','volumes___DEFAULT__',1);
INSERT INTO "local_charges" VALUES('ed56a1e7-7e27-4609-b0e0-2c29ad2a1c87','gigabytes___DEFAULT__',10);
INSERT INTO "local_charges" VALUES('33763d65-0b59-4891-8e7e-7f98ee1c2d1d','subnets',1);
INSERT INTO "local_charges" VALUES('79c7c5be-1f33-441f-83f0-8378e9233cd0','ports',1);
INSERT INTO "local_charges" VALUES('c667b50a-e747-4fc5-9be5-394bb3ec761a','instances',1);
INSERT INTO "local_charges" VALUES('c667b50a-e747-4fc5-9be5-394bb3ec761a','cores',1);
INSERT INTO "local_charges" VALUES('c667b50a-e747-4fc5-9be5-394bb3ec761a','ram',2048);
CREATE TABLE local_claims (
	consumer VARCHAR NOT NULL, 
	claim JSON NOT NULL, 
	PRIMARY KEY (consumer)
);
CREATE TABLE local_ledger_revision (
	token VARCHAR NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "local_ledger_revision" VALUES('f62d782302e241579f3699eeb34ea4bb');
CREATE TABLE local_links (
	holder VARCHAR NOT NULL, 
	target VARCHAR NOT NULL, 
	PRIMARY KEY (holder, target)
);
INSERT INTO "local_links" VALUES('local','default');
INSERT INTO "local_links" VALUES('ced0b41f-c556-54a5-931e-86160c3bb823','2e1967f7-e55b-5663-acda-09a0ed6094f4');
INSERT INTO "local_links" VALUES('dbc7064e-2b08-580c-babd-2e99d4fc7750','2c5516ca-44e3-57bb-8b58-d9fa4d26be8d');
INSERT INTO "local_links" VALUES('33763d65-0b59-4891-8e7e-7f98ee1c2d1d','3c7a2f7f-b9f5-474a-b035-b876a0f9802c');
INSERT INTO "local_links" VALUES('79c7c5be-1f33-441f-83f0-8378e9233cd0','b6cf9a9c-370f-5dec-b398-ce5dacaf08b0');
INSERT INTO "local_links" VALUES('79c7c5be-1f33-441f-83f0-8378e9233cd0','33763d65-0b59-4891-8e7e-7f98ee1c2d1d');
INSERT INTO "local_links" VALUES('79c7c5be-1f33-441f-83f0-8378e9233cd0','3c7a2f7f-b9f5-474a-b035-b876a0f9802c');
INSERT INTO "local_links" VALUES('79c7c5be-1f33-441f-83f0-8378e9233cd0','c667b50a-e747-4fc5-9be5-394bb3ec761a');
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
INSERT INTO "local_objects" VALUES(11,'29cb156d-55cd-5550-9a89-ffe420f370bd','image','cirros',NULL,1,'{"id": "29cb156d-55cd-5550-9a89-ffe420f370bd", "name": "cirros", "status": "active", "min_ram": 0, "min_disk": 0, "properties": {}, "kind": "image", "declared": true}');
INSERT INTO "local_objects" VALUES(12,'ee783335-e014-55b1-acc6-f1448ca1271c','keypair','default',NULL,1,'{"id": "ee783335-e014-55b1-acc6-f1448ca1271c", "name": "default", "kind": "keypair", "declared": true}');
INSERT INTO "local_objects" VALUES(13,'b6cf9a9c-370f-5dec-b398-ce5dacaf08b0','security_group','default',NULL,1,'{"id": "b6cf9a9c-370f-5dec-b398-ce5dacaf08b0", "name": "default", "description": "", "stateful": true, "tenant_id": "local", "kind": "security_group", "declared": true}');
INSERT INTO "local_objects" VALUES(14,'6cca87a1-cb81-5743-8543-a1e0baa41714','volume_type','__DEFAULT__',NULL,1,'{"id": "6cca87a1-cb81-5743-8543-a1e0baa41714", "name": "__DEFAULT__", "multiattach": false, "kind": "volume_type", "declared": true}');
INSERT INTO "local_objects" VALUES(15,'local','project','local',NULL,1,'{"id": "local", "name": "local", "domain_id": "default", "enabled": true, "is_domain": false, "kind": "project", "declared": true, "parent_id": "default"}');
INSERT INTO "local_objects" VALUES(16,'88f500a9-c077-5169-bbe9-e1794edf0203','role','admin',NULL,1,'{"id": "88f500a9-c077-5169-bbe9-e1794edf0203", "name": "admin", "domain_id": null, "kind": "role", "declared": true}');
INSERT INTO "local_objects" VALUES(17,'2530d6e4-22b4-54bb-b1ad-496644cbb39a','role','member',NULL,1,'{"id": "2530d6e4-22b4-54bb-b1ad-496644cbb39a", "name": "member", "domain_id": null, "kind": "role", "declared": true}');
INSERT INTO "local_objects" VALUES(18,'da7d3ac1-f5b4-5cf5-9bb5-3b9826289ece','role','reader',NULL,1,'{"id": "da7d3ac1-f5b4-5cf5-9bb5-3b9826289ece", "name": "reader", "domain_id": null, "kind": "role", "declared": true}');
INSERT INTO "local_objects" VALUES(19,'2e1967f7-e55b-5663-acda-09a0ed6094f4','network','public',NULL,1,'{"id": "2e1967f7-e55b-5663-acda-09a0ed6094f4", "name": "public", "status": "ACTIVE", "admin_state_up": true, "shared": false, "router:external": true, "port_security_enabled": true, "mtu": 1500, "tenant_id": "local", "tags": [], "kind": "network", "declared": true, "default": false, "provider:physical_network": null}');
INSERT INTO "local_objects" VALUES(20,'ced0b41f-c556-54a5-931e-86160c3bb823','subnet','public-subnet',NULL,1,'{"id": "ced0b41f-c556-54a5-931e-86160c3bb823", "name": "public-subnet", "ip_version": 4, "enable_dhcp": true, "dns_nameservers": [], "host_routes": [], "tenant_id": "local", "tags": [], "cidr": "203.0.113.0/24", "network_id": "2e1967f7-e55b-5663-acda-09a0ed6094f4", "routed": false, "kind": "subnet", "declared": true, "gateway_ip": "203.0.113.1", "allocation_pools": [{"start": "203.0.113.2", "end": "203.0.113.254"}]}');
INSERT INTO "local_objects" VALUES(21,'2c5516ca-44e3-57bb-8b58-d9fa4d26be8d','network','private',NULL,1,'{"id": "2c5516ca-44e3-57bb-8b58-d9fa4d26be8d", "name": "private", "status": "ACTIVE", "admin_state_up": true, "shared": false, "router:external": false, "port_security_enabled": true, "mtu": 1500, "tenant_id": "local", "tags": [], "kind": "network", "declared": true, "default": true, "provider:physical_network": null}');
INSERT INTO "local_objects" VALUES(22,'dbc7064e-2b08-580c-babd-2e99d4fc7750','subnet','private-subnet',NULL,1,'{"id": "dbc7064e-2b08-580c-babd-2e99d4fc7750", "name": "private-subnet", "ip_version": 4, "enable_dhcp": true, "dns_nameservers": [], "host_routes": [], "tenant_id": "local", "tags": [], "cidr": "10.0.0.0/24", "network_id": "2c5516ca-44e3-57bb-8b58-d9fa4d26be8d", "routed": true, "kind": "subnet", "declared": true, "gateway_ip": "10.0.0.1", "allocation_pools": [{"start": "10.0.0.2", "end": "10.0.0.254"}]}');
INSERT INTO "local_objects" VALUES(23,'3c7a2f7f-b9f5-474a-b035-b876a0f9802c','network','canary-0f-the-state','ce512dcbbe70497a8113a254d66939b1',0,'{"id": "3c7a2f7f-b9f5-474a-b035-b876a0f9802c", "name": "canary-0f-the-state", "status": "ACTIVE", "admin_state_up": true, "shared": false, "router:external": false, "port_security_enabled": true, "mtu": 1500, "tenant_id": "local", "tags": [], "kind": "network"}');
INSERT INTO "local_objects" VALUES(24,'ed56a1e7-7e27-4609-b0e0-2c29ad2a1c87','volume','shop-disks-0-73cb8451','b800ddf0cecf4be0b08ecac8d560b956',0,'{"id": "ed56a1e7-7e27-4609-b0e0-2c29ad2a1c87", "name": "shop-disks-0-73cb8451", "attachments": [], "availability_zone": null, "description": null, "encrypted": false, "metadata": {}, "multiattach": false, "snapshot_id": null, "source_volid": null, "size": 10, "kind": "volume", "volume_type": "__DEFAULT__", "bootable": "false", "created_at": "2026-12-31T06:29:37.207402"}');
INSERT INTO "local_objects" VALUES(25,'33763d65-0b59-4891-8e7e-7f98ee1c2d1d','subnet','shop-subnet-f6238da8','b9b69d62d5e3495b8854f966ce8da0be',0,'{"id": "33763d65-0b59-4891-8e7e-7f98ee1c2d1d", "name": "shop-subnet-f6238da8", "ip_version": 4, "enable_dhcp": true, "dns_nameservers": [], "host_routes": [], "tenant_id": "local", "tags": [], "cidr": "10.1.0.0/24", "network_id": "3c7a2f7f-b9f5-474a-b035-b876a0f9802c", "kind": "subnet", "gateway_ip": "10.1.0.1", "allocation_pools": [{"start": "10.1.0.2", "end": "10.1.0.254"}]}');
INSERT INTO "local_objects" VALUES(26,'79c7c5be-1f33-441f-83f0-8378e9233cd0','port','shop-port-334edf04','48de0f950b0b4a35a2fde921a8395d49',0,'{"id": "79c7c5be-1f33-441f-83f0-8378e9233cd0", "name": "shop-port-334edf04", "admin_state_up": true, "device_id": "c667b50a-e747-4fc5-9be5-394bb3ec761a", "device_owner": "compute:nova", "allowed_address_pairs": [], "binding:vnic_type": "normal", "tenant_id": "local", "tags": [], "network_id": "3c7a2f7f-b9f5-474a-b035-b876a0f9802c", "kind": "port", "mac_address": "fa:16:3e:79:c7:c5", "port_security_enabled": true, "security_groups": ["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"], "ip_allocation": "immediate", "fixed_ips": [{"subnet_id": "33763d65-0b59-4891-8e7e-7f98ee1c2d1d", "ip_address": "10.1.0.2"}]}');
INSERT INTO "local_objects" VALUES(27,'c667b50a-e747-4fc5-9be5-394bb3ec761a','server','canary-0f-the-state','615e9c78f10f47298df89ccacfdd0b82',0,'{"id": "c667b50a-e747-4fc5-9be5-394bb3ec761a", "name": "canary-0f-the-state", "status": "ACTIVE", "metadata": {"pw": "canary-0f-the-state"}, "tags": [], "security_groups": [], "scheduler_hints": {}, "block_device_mapping_v2": [], "key_name": null, "accessIPv4": "", "accessIPv6": "", "tenant_id": "local", "ports": ["79c7c5be-1f33-441f-83f0-8378e9233cd0"], "volumes": [], "kind": "server", "flavor": {"id": "01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc", "name": "m1.small", "is_public": true, "extra_specs": {}, "tenants": [], "vcpus": 1, "ram": 2048, "disk": 20, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}, "image": {"id": "29cb156d-55cd-5550-9a89-ffe420f370bd"}, "requested_zone": null, "availability_zone": "nova", "instance_name": "instance-c667b50a", "image_properties": {}, "port_needs": {"79c7c5be-1f33-441f-83f0-8378e9233cd0": {"physnet": null, "vnic_type": "normal", "tunneled": true, "physnet_known": true, "numa_policy": null, "trusted": false}}, "host": "cn1", "cells": [1]}');
CREATE TABLE local_providers (
	name VARCHAR NOT NULL, 
	position INTEGER NOT NULL, 
	parent VARCHAR, 
	root VARCHAR NOT NULL, 
	generation BIGINT NOT NULL, 
	traits JSON NOT NULL, 
	aggregates JSON NOT NULL, 
	inventories JSON NOT NULL, 
	cell JSON, 
	host JSON, 
	PRIMARY KEY (name)
);
INSERT INTO "local_providers" VALUES('cn1',0,NULL,'cn1',1,'[]','[]','{"DISK_GB": 1000}',NULL,NULL);
INSERT INTO "local_providers" VALUES('cn1-0',1,'cn1','cn1',0,'["HW_NUMA_ROOT"]','[]','{"VCPU": 8, "MEMORY_MB": 16384}',NULL,NULL);
INSERT INTO "local_providers" VALUES('cn1-1',2,'cn1','cn1',1,'["HW_NUMA_ROOT"]','[]','{"VCPU": 8, "MEMORY_MB": 16384}',NULL,NULL);
CREATE TABLE local_scheduler (
	config JSON NOT NULL
);
CREATE TABLE local_settings (
	"key" VARCHAR NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "local_settings" VALUES('consumers','["foreign"]');
INSERT INTO "local_settings" VALUES('quotas','{}');
INSERT INTO "local_settings" VALUES('used_elsewhere','{}');
INSERT INTO "local_settings" VALUES('consumer_facts','{}');
INSERT INTO "local_settings" VALUES('admin','true');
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
	message TEXT, 
	git_commit VARCHAR, 
	git_dirty BOOLEAN, 
	PRIMARY KEY (stack, number)
);
INSERT INTO "operations" VALUES('ddfad35a-2129-4749-b3bb-7f1c35870838',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'6193e51cb08a21c0f666fec8265be408bf39dd316e5ac4dd3e14674e15646f04',0,1798698577.1888285,1798698577.2354665,9,9,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES('ddfad35a-2129-4749-b3bb-7f1c35870838',2,'protect','PROTECT_COMPLETE','operator@workstation',NULL,NULL,0,1798698577.2454777,1798698577.2466793,0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES('572250f8-a301-4058-ac9f-8994a3055813',1,'create','CREATE_FAILED','operator@workstation',NULL,'7a4af684e69c360fa7d3b15eb55557e59f863bf9c33eb1268ab1c1bb4be228b5',0,1798698577.3090127,1798698577.3137362,0,1,'{"resource": "bad", "reason": "the test resource bad failed, as it was told to", "file": "/srv/stacks/main.yaml", "line": 3}',NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES('7fc7a6c5-e5d1-48a5-9166-bbd355500d70',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'48432a8cace732459bc1f2f2e468bb31c4083592ad7fb2bc2b58cbb6a97eaf86',0,1798698577.3212757,1798698577.3261859,1,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES('7fc7a6c5-e5d1-48a5-9166-bbd355500d70',2,'delete','DELETE_COMPLETE','operator@workstation',NULL,NULL,0,1798698577.3341665,1798698577.3377838,1,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES('844fc5af-726f-4d8c-a0cc-fa18971f400e',1,'run','RUN_COMPLETE','operator@workstation',NULL,'30d1f60c58541aeb31c97300b96d34509b5e84799195bf498fc921d9823b9e34',0,1798698577.4461348,1798698577.4551287,1,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES('bf8f2285-df34-4c4d-99f9-73d477c07b24',1,'create','CREATE_IN_PROGRESS','operator@workstation','fa28f84d53d04d6c958abcf275846825','0b6ff3e6b36c17f2e473305fd59b2c8d380766cfb348e522d9ecac4a97dc19f5',0,1798698578.1488485,NULL,0,1,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE plans (
	id VARCHAR NOT NULL, 
	created DOUBLE NOT NULL, 
	contents TEXT NOT NULL, 
	stack VARCHAR, 
	PRIMARY KEY (id)
);
INSERT INTO "plans" VALUES('61d7ad9e-c9f5-4867-af22-9f5fca0b2108',1798698577.3007367,'{"id": "61d7ad9e-c9f5-4867-af22-9f5fca0b2108", "stack": "shop", "action": "update", "changes": [{"resource": "net", "type": "OS::Neutron::Net", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "name"}, "diff": [{"property": "name", "before": "******", "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 3, "path": null}}, {"resource": "subnet", "type": "OS::Neutron::Subnet", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": ["net"], "container": false, "deferred": false, "deletion_policy": null, "note": "10.1.0.0/24", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 8, "path": null}}, {"resource": "port", "type": "OS::Neutron::Port", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": ["net", "subnet"], "container": false, "deferred": false, "deletion_policy": null, "note": "10.1.0.2", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 14, "path": null}}, {"resource": "web", "type": "OS::Nova::Server", "action": "replace", "certain": true, "effects": ["data-loss", "downtime"], "cause": {"kind": "property", "name": "user_data"}, "diff": [{"property": "metadata", "before": {"pw": "******"}, "after": {"pw": "******"}}, {"property": "name", "before": "******", "after": "******"}, {"property": "user_data", "before": "******", "after": "******"}], "requires": ["port"], "container": false, "deferred": false, "deletion_policy": "Delete", "note": "cn1 cell 1 \u2192 cn1 cell 0", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 19, "path": null}}, {"resource": "disks", "type": "OS::Heat::ResourceGroup", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "count"}, "diff": [{"property": "count", "before": 1, "after": 2}], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": "1 member", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 35, "path": null}}, {"resource": "disks/0", "type": "OS::Cinder::Volume", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "10 GB", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 41, "path": null}}, {"resource": "disks/1", "type": "OS::Cinder::Volume", "action": "create", "certain": true, "effects": [], "cause": null, "diff": [{"property": "metadata", "before": null, "after": {}}, {"property": "multiattach", "before": null, "after": false}, {"property": "size", "before": null, "after": 10}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 41, "path": null}}, {"resource": "site", "type": "inner.yaml", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "given"}, "diff": [{"property": "given", "before": "******", "after": "******"}], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": "", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 44, "path": null}}, {"resource": "site/copy", "type": "OS::Heat::Value", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "value"}, "diff": [{"property": "value", "before": "******", "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": [], "location": {"file": "/srv/stacks/inner.yaml", "line": 3, "path": null}}, {"resource": "token", "type": "OS::Heat::RandomString", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 48, "path": null}}], "fit": {"verdict": "fits", "reasons": [], "placements": {"web": {"cn1": {"DISK_GB": 20}, "cn1-0": {"VCPU": 1, "MEMORY_MB": 2048}}}, "usage": [{"provider": "cn1", "host": "cn1", "resource_class": "DISK_GB", "capacity": 1000, "before": 20, "peak": 40, "after": 20, "cell": null}, {"provider": "cn1-0", "host": "cn1", "resource_class": "VCPU", "capacity": 8, "before": 2, "peak": 3, "after": 3, "cell": 0}, {"provider": "cn1-0", "host": "cn1", "resource_class": "MEMORY_MB", "capacity": 16384, "before": 0, "peak": 2048, "after": 2048, "cell": 0}, {"provider": "cn1-1", "host": "cn1", "resource_class": "VCPU", "capacity": 8, "before": 1, "peak": 1, "after": 0, "cell": 1}, {"provider": "cn1-1", "host": "cn1", "resource_class": "MEMORY_MB", "capacity": 16384, "before": 2048, "peak": 2048, "after": 0, "cell": 1}], "details": [], "claims": {}, "released": ["c667b50a-e747-4fc5-9be5-394bb3ec761a"]}, "warnings": [], "refusals": [], "parameters": [{"property": "password", "before": "******", "after": "******"}, {"property": "count", "before": 1, "after": 2}], "outputs": [{"property": "echo", "before": "******", "after": "******"}, {"property": "address", "before": "******", "after": {"unknown": true}}], "_basis": {"stack_id": "ddfad35a-2129-4749-b3bb-7f1c35870838", "revision": 2, "cloud": "local", "definition": {"template": "/srv/stacks/main.yaml", "files": {"/srv/stacks/main.yaml": "heat_template_version: ''2021-04-16''\nresources:\n  net:\n    type: OS::Neutron::Net\n    properties:\n      name: &id001\n        get_param: password\n  subnet:\n    type: OS::Neutron::Subnet\n    properties:\n      network:\n        get_resource: net\n      cidr: 10.1.0.0/24\n  port:\n    type: OS::Neutron::Port\n    properties:\n      network:\n        get_resource: net\n  web:\n    type: OS::Nova::Server\n    properties:\n      image: cirros\n      flavor: m1.small\n      user_data:\n        str_replace:\n          template: echo PW\n          params:\n            PW: *id001\n      name: *id001\n      metadata:\n        pw: *id001\n      networks:\n      - port:\n          get_resource: port\n  disks:\n    type: OS::Heat::ResourceGroup\n    properties:\n      count:\n        get_param: count\n      resource_def:\n        type: OS::Cinder::Volume\n        properties:\n          size: 10\n  site:\n    type: inner.yaml\n    properties:\n      given: *id001\n  token:\n    type: OS::Heat::RandomString\n    properties: {}\nparameters:\n  password:\n    type: string\n    hidden: true\n    default: canary-0f-the-state-default\n  count:\n    type: number\n    default: 1\noutputs:\n  echo:\n    value:\n      get_attr:\n      - site\n      - echo\n  token:\n    value:\n      get_attr:\n      - token\n      - value\n  address:\n    value:\n      get_attr:\n      - web\n      - first_address\n", "/srv/stacks/inner.yaml": "heat_template_version: ''2021-04-16''\nresources:\n  copy:\n    type: OS::Heat::Value\n    properties:\n      value:\n        get_param: given\nparameters:\n  given:\n    type: string\noutputs:\n  echo:\n    value:\n      get_attr:\n      - copy\n      - value\n"}, "environments": [], "parameters": {"password": "canary-0f-the-state-2", "count": 2}, "secrets": {"password": ["canary-0f-the-state", "canary-0f-the-state-2", "canary-0f-the-state-default"]}, "stripped": ["/srv/stacks/inner.yaml", "/srv/stacks/main.yaml"], "search_dirs": [], "url_dirs": {}, "found_at": {}}, "rehearse": false, "refresh": false, "forced": {}, "adopted": {}, "protects": [], "undoes": null, "signal_url": null, "scaling": null, "heat": null, "message": "", "commit": null, "observations": {}, "chosen": {"net": "ce512dcbbe70497a8113a254d66939b1", "subnet": "b9b69d62d5e3495b8854f966ce8da0be", "port": "48de0f950b0b4a35a2fde921a8395d49", "web": "615e9c78f10f47298df89ccacfdd0b82", "disks": "a1eebea3c84948d1ae648e065a1ea40c", "disks/0": "b800ddf0cecf4be0b08ecac8d560b956", "site": "3399b077ca11490bab5159510e938406", "site/copy": "01d522cb335b446aadd6c17d8833a16a", "token": "e118ff46feea40ad9fe0f5daa6c69d2d"}, "doomed": ["615e9c78f10f47298df89ccacfdd0b82"], "lost": [], "spared": [], "spots": {"web": {"allocation": {"cn1": {"DISK_GB": 20}, "cn1-0": {"VCPU": 1, "MEMORY_MB": 2048}}, "host": "cn1", "cells": [0], "claim": null}}, "waits_for": {}, "implied_handovers": {}, "address_sources": {}, "capacity_revision": "f62d782302e241579f3699eeb34ea4bb {}", "dry_run_pending": false, "dry_run_fit": {"verdict": "fits", "reasons": [], "placements": {}, "usage": [], "details": [], "claims": {}, "released": []}, "read_attributes": {}, "indirect_changes": {}, "tasks": null}}','shop');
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
INSERT INTO "resources" VALUES('e118ff46feea40ad9fe0f5daa6c69d2d','ddfad35a-2129-4749-b3bb-7f1c35870838',2,'token','b91db22c-2335-412d-a16d-6e5509963da0','{"type":"OS::Heat::RandomString","label":"OS::Heat::RandomString","position":8,"status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":48,"started":1798698577.2005692,"finished":1798698577.200976,"created_by":1,"built":true}','{"properties":{"character_classes":[{"class":"lettersdigits","min":1}],"length":32},"attributes":{"value":{"\u0000secret":"qy4WwJbcUHQ8MRves3Is37QfBwPPIz32"}},"data":{"value":{"\u0000secret":"qy4WwJbcUHQ8MRves3Is37QfBwPPIz32"}}}');
INSERT INTO "resources" VALUES('01d522cb335b446aadd6c17d8833a16a','ddfad35a-2129-4749-b3bb-7f1c35870838',3,'site/copy','dfe64453-57dc-456a-bb95-e52d7dc2760c','{"type":"OS::Heat::Value","label":"OS::Heat::Value","parent":"3399b077ca11490bab5159510e938406","position":7,"status":"CREATE_COMPLETE","file":"/srv/stacks/inner.yaml","line":3,"started":1798698577.2038727,"finished":1798698577.2041113,"created_by":1,"built":true}','{"properties":{"value":{"\u0000secret":"canary-0f-the-state"}},"attributes":{"value":{"\u0000secret":"canary-0f-the-state"}}}');
INSERT INTO "resources" VALUES('3399b077ca11490bab5159510e938406','ddfad35a-2129-4749-b3bb-7f1c35870838',4,'site','cc67f57b-d261-4ab4-9c70-32f2a41a6ed6','{"type":"template","label":"inner.yaml","container":true,"position":6,"status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":44,"started":1798698577.1999252,"finished":1798698577.2053993,"created_by":1,"built":true}','{"properties":{"given":{"\u0000secret":"canary-0f-the-state"}},"attributes":{"OS::reference":"arn:openstack:heat::local:stacks/shop-site-ac44224c617d/cc67f57b-d261-4ab4-9c70-32f2a41a6ed6"},"data":{"parameters":{"given":{"\u0000secret":"canary-0f-the-state"}},"stack_name":"shop-site-ac44224c617d"}}');
INSERT INTO "resources" VALUES('b800ddf0cecf4be0b08ecac8d560b956','ddfad35a-2129-4749-b3bb-7f1c35870838',4,'disks/0','ed56a1e7-7e27-4609-b0e0-2c29ad2a1c87','{"type":"OS::Cinder::Volume","label":"OS::Cinder::Volume","parent":"a1eebea3c84948d1ae648e065a1ea40c","position":5,"status":"CREATE_COMPLETE","reason":"10 GB","summary":"10 GB","file":"/srv/stacks/main.yaml","line":41,"started":1798698577.2031357,"finished":1798698577.2097907,"created_by":1,"built":true}','{"properties":{"metadata":{},"multiattach":false,"size":10},"attributes":{"attachments":"[]","attachments_list":[],"availability_zone":"nova","bootable":"false","created_at":"2026-12-31T06:29:37.207402","display_description":null,"display_name":"shop-disks-0-73cb8451","encrypted":"False","metadata":"{}","metadata_values":{},"multiattach":false,"size":"10","snapshot_id":"None","source_volid":"None","status":"available","volume_type":"__DEFAULT__","show":{"id":"ed56a1e7-7e27-4609-b0e0-2c29ad2a1c87","name":"shop-disks-0-73cb8451","attachments":[],"availability_zone":"nova","description":null,"encrypted":false,"metadata":{},"multiattach":false,"snapshot_id":null,"source_volid":null,"size":10,"kind":"volume","volume_type":"__DEFAULT__","bootable":"false","created_at":"2026-12-31T06:29:37.207402","status":"available"}},"data":{"default_name":"shop-disks-0-73cb8451"}}');
INSERT INTO "resources" VALUES('a1eebea3c84948d1ae648e065a1ea40c','ddfad35a-2129-4749-b3bb-7f1c35870838',4,'disks','36915647-338c-457e-a673-a3135a9bea6f','{"type":"OS::Heat::ResourceGroup","label":"OS::Heat::ResourceGroup","container":true,"position":4,"status":"CREATE_COMPLETE","summary":"1 member","file":"/srv/stacks/main.yaml","line":35,"started":1798698577.199532,"finished":1798698577.2098393,"created_by":1,"built":true}','{"properties":{"count":1,"index_var":"%index%","removal_policies":[],"removal_policies_mode":"append","resource_def":{"properties":{"size":10},"type":"OS::Cinder::Volume"}},"attributes":{"OS::reference":"36915647-338c-457e-a673-a3135a9bea6f"},"data":{"removed":[],"stack_name":"shop-disks-a5e86efa62d5"}}');
INSERT INTO "resources" VALUES('ce512dcbbe70497a8113a254d66939b1','ddfad35a-2129-4749-b3bb-7f1c35870838',4,'net','3c7a2f7f-b9f5-474a-b035-b876a0f9802c','{"type":"OS::Neutron::Net","label":"OS::Neutron::Net","status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":3,"started":1798698577.1991465,"finished":1798698577.210648,"created_by":1,"built":true}','{"properties":{"admin_state_up":true,"name":{"\u0000secret":"canary-0f-the-state"},"shared":false,"value_specs":{}},"attributes":{"admin_state_up":true,"l2_adjacency":null,"mtu":1500,"name":{"\u0000secret":"canary-0f-the-state"},"port_security_enabled":true,"qos_policy_id":null,"segments":null,"status":"ACTIVE","subnets":[],"tenant_id":"local","show":{"id":"3c7a2f7f-b9f5-474a-b035-b876a0f9802c","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":[]}}}');
INSERT INTO "resources" VALUES('b9b69d62d5e3495b8854f966ce8da0be','ddfad35a-2129-4749-b3bb-7f1c35870838',5,'subnet','33763d65-0b59-4891-8e7e-7f98ee1c2d1d','{"type":"OS::Neutron::Subnet","label":"OS::Neutron::Subnet","position":1,"status":"CREATE_COMPLETE","reason":"10.1.0.0/24","summary":"10.1.0.0/24","file":"/srv/stacks/main.yaml","line":8,"requires":["net"],"started":1798698577.211194,"finished":1798698577.2146018,"created_by":1,"built":true}','{"properties":{"cidr":"10.1.0.0/24","dns_nameservers":[],"enable_dhcp":true,"ip_version":4,"network":"3c7a2f7f-b9f5-474a-b035-b876a0f9802c","value_specs":{}},"attributes":{"allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}],"cidr":"10.1.0.0/24","dns_nameservers":[],"enable_dhcp":true,"gateway_ip":"10.1.0.1","host_routes":[],"ip_version":4,"name":"shop-subnet-f6238da8","network_id":"3c7a2f7f-b9f5-474a-b035-b876a0f9802c","tenant_id":"local","show":{"id":"33763d65-0b59-4891-8e7e-7f98ee1c2d1d","name":"shop-subnet-f6238da8","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"cidr":"10.1.0.0/24","network_id":"3c7a2f7f-b9f5-474a-b035-b876a0f9802c","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}},"data":{"default_name":"shop-subnet-f6238da8"}}');
INSERT INTO "resources" VALUES('48de0f950b0b4a35a2fde921a8395d49','ddfad35a-2129-4749-b3bb-7f1c35870838',6,'port','79c7c5be-1f33-441f-83f0-8378e9233cd0','{"type":"OS::Neutron::Port","label":"OS::Neutron::Port","position":2,"status":"CREATE_COMPLETE","reason":"10.1.0.2","summary":"10.1.0.2","file":"/srv/stacks/main.yaml","line":14,"requires":["net","subnet"],"started":1798698577.2149127,"finished":1798698577.222537,"created_by":1,"built":true}','{"properties":{"admin_state_up":true,"binding:vnic_type":"normal","device_id":"","device_owner":"","network":"3c7a2f7f-b9f5-474a-b035-b876a0f9802c","no_fixed_ips":false,"replacement_policy":"AUTO","value_specs":{}},"attributes":{"admin_state_up":true,"allowed_address_pairs":[],"device_id":"","device_owner":"","dns_assignment":null,"fixed_ips":[{"subnet_id":"33763d65-0b59-4891-8e7e-7f98ee1c2d1d","ip_address":"10.1.0.2"}],"mac_address":"fa:16:3e:79:c7:c5","name":"shop-port-334edf04","network":{"id":"3c7a2f7f-b9f5-474a-b035-b876a0f9802c","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["33763d65-0b59-4891-8e7e-7f98ee1c2d1d"]},"network_id":"3c7a2f7f-b9f5-474a-b035-b876a0f9802c","port_security_enabled":true,"propagate_uplink_status":null,"qos_policy_id":null,"security_groups":["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"],"status":"DOWN","subnets":[{"id":"33763d65-0b59-4891-8e7e-7f98ee1c2d1d","name":"shop-subnet-f6238da8","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"cidr":"10.1.0.0/24","network_id":"3c7a2f7f-b9f5-474a-b035-b876a0f9802c","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"tenant_id":"local","show":{"id":"79c7c5be-1f33-441f-83f0-8378e9233cd0","name":"shop-port-334edf04","admin_state_up":true,"device_id":"","device_owner":"","allowed_address_pairs":[],"binding:vnic_type":"normal","tenant_id":"local","tags":[],"network_id":"3c7a2f7f-b9f5-474a-b035-b876a0f9802c","kind":"port","mac_address":"fa:16:3e:79:c7:c5","port_security_enabled":true,"security_groups":["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"],"ip_allocation":"immediate","fixed_ips":[{"subnet_id":"33763d65-0b59-4891-8e7e-7f98ee1c2d1d","ip_address":"10.1.0.2"}],"status":"DOWN"}},"data":{"default_name":"shop-port-334edf04"}}');
INSERT INTO "resources" VALUES('615e9c78f10f47298df89ccacfdd0b82','ddfad35a-2129-4749-b3bb-7f1c35870838',7,'web','c667b50a-e747-4fc5-9be5-394bb3ec761a','{"type":"OS::Nova::Server","label":"OS::Nova::Server","position":3,"status":"CREATE_COMPLETE","reason":"cn1 cell 1","summary":"cn1 cell 1","file":"/srv/stacks/main.yaml","line":19,"requires":["port"],"started":1798698577.2233093,"finished":1798698577.2314503,"created_by":1,"built":true}','{"properties":{"deployment_swift_data":{},"flavor":"m1.small","flavor_update_policy":"RESIZE","image":"cirros","image_update_policy":"REBUILD","metadata":{"pw":{"\u0000secret":"canary-0f-the-state"}},"name":{"\u0000secret":"canary-0f-the-state"},"networks":[{"port":"79c7c5be-1f33-441f-83f0-8378e9233cd0"}],"personality":{},"security_groups":[],"software_config_transport":"POLL_SERVER_CFN","user_data":{"\u0000secret":"echo canary-0f-the-state"},"user_data_format":"HEAT_CFNTOOLS","user_data_update_policy":"REPLACE"},"attributes":{"accessIPv4":"","accessIPv6":"","addresses":{"\u0000secret":{"canary-0f-the-state":[{"addr":"10.1.0.2","version":4,"OS-EXT-IPS-MAC:mac_addr":"fa:16:3e:79:c7:c5","OS-EXT-IPS:type":"fixed","port":"79c7c5be-1f33-441f-83f0-8378e9233cd0","subnets":[{"id":"33763d65-0b59-4891-8e7e-7f98ee1c2d1d","name":"shop-subnet-f6238da8","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"cidr":"10.1.0.0/24","network_id":"3c7a2f7f-b9f5-474a-b035-b876a0f9802c","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"network":{"id":"3c7a2f7f-b9f5-474a-b035-b876a0f9802c","name":"canary-0f-the-state","status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["33763d65-0b59-4891-8e7e-7f98ee1c2d1d"]}}],"3c7a2f7f-b9f5-474a-b035-b876a0f9802c":[{"addr":"10.1.0.2","version":4,"OS-EXT-IPS-MAC:mac_addr":"fa:16:3e:79:c7:c5","OS-EXT-IPS:type":"fixed","port":"79c7c5be-1f33-441f-83f0-8378e9233cd0","subnets":[{"id":"33763d65-0b59-4891-8e7e-7f98ee1c2d1d","name":"shop-subnet-f6238da8","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"cidr":"10.1.0.0/24","network_id":"3c7a2f7f-b9f5-474a-b035-b876a0f9802c","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"network":{"id":"3c7a2f7f-b9f5-474a-b035-b876a0f9802c","name":"canary-0f-the-state","status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["33763d65-0b59-4891-8e7e-7f98ee1c2d1d"]}}]}},"console_urls":{},"first_address":"10.1.0.2","instance_name":"instance-c667b50a","name":{"\u0000secret":"canary-0f-the-state"},"networks":{"\u0000secret":{"canary-0f-the-state":["10.1.0.2"],"3c7a2f7f-b9f5-474a-b035-b876a0f9802c":["10.1.0.2"]}},"os_collect_config":{},"tags":[],"show":{"id":"c667b50a-e747-4fc5-9be5-394bb3ec761a","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","metadata":{"pw":{"\u0000secret":"canary-0f-the-state"}},"tags":[],"security_groups":[],"scheduler_hints":{},"block_device_mapping_v2":[],"key_name":null,"accessIPv4":"","accessIPv6":"","tenant_id":"local","ports":["79c7c5be-1f33-441f-83f0-8378e9233cd0"],"volumes":[],"kind":"server","flavor":{"id":"01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc","name":"m1.small","is_public":true,"extra_specs":{},"tenants":[],"vcpus":1,"ram":2048,"disk":20,"ephemeral":0,"swap":0,"kind":"flavor","declared":true},"image":{"id":"29cb156d-55cd-5550-9a89-ffe420f370bd"},"requested_zone":null,"availability_zone":"nova","instance_name":"instance-c667b50a","image_properties":{},"port_needs":{"79c7c5be-1f33-441f-83f0-8378e9233cd0":{"physnet":null,"vnic_type":"normal","tunneled":true,"physnet_known":true,"numa_policy":null,"trusted":false}},"host":"cn1","cells":[1],"os-extended-volumes:volumes_attached":[]}},"data":{"own_ports":[],"attached":["79c7c5be-1f33-441f-83f0-8378e9233cd0"]}}');
INSERT INTO "resources" VALUES('54b343938f824692a168ea7cf4ec2071','572250f8-a301-4058-ac9f-8994a3055813',3,'bad',NULL,'{"type":"OS::Heat::TestResource","label":"OS::Heat::TestResource","status":"CREATE_FAILED","reason":"the test resource bad failed, as it was told to","file":"/srv/stacks/main.yaml","line":3,"started":1798698577.3121135,"finished":1798698577.3133078,"created_by":1}','{"properties":{"attr_wait_secs":0,"client_name":"","constraint_prop_secs":0,"entity_name":"","fail":true,"update_replace":false,"value":"test_string","wait_secs":0},"data":{"failed":true}}');
INSERT INTO "resources" VALUES('951e622eaaa344ec9857d6913388180d','844fc5af-726f-4d8c-a0cc-fa18971f400e',3,'say',NULL,'{"type":"task","label":"@modules/shell","status":"RUN_COMPLETE","summary":"echo ******","file":"/srv/stacks/jobs.yaml","line":4,"started":1798698577.4492693,"finished":1798698577.4543667}','{"properties":{"run":"echo ******"},"attributes":{"output":{"result":"******\n","return_code":0}},"data":{"spec":{"run":"echo canary-0f-the-state"},"spec secrets":{"\u0000secret":["canary-0f-the-state"]},"output":{"result":"canary-0f-the-state\n","return_code":0},"output secrets":{"\u0000secret":["canary-0f-the-state"]}}}');
INSERT INTO "resources" VALUES('f4eece9ce90c4c47a8dffa401cc3929f','bf8f2285-df34-4c4d-99f9-73d477c07b24',2,'slow',NULL,'{"type":"OS::Heat::TestResource","label":"OS::Heat::TestResource","status":"CREATE_IN_PROGRESS","file":"/srv/stacks/cut.yaml","line":3,"started":1798698578.1566255,"created_by":1}','{"properties":{"action_wait_secs":{"create":600},"attr_wait_secs":0,"client_name":"","constraint_prop_secs":0,"entity_name":"","fail":false,"update_replace":false,"value":"test_string","wait_secs":0}}');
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
INSERT INTO "stacks" VALUES('ddfad35a-2129-4749-b3bb-7f1c35870838','shop','shop','local','CREATE_COMPLETE','',1798698577.1888285,2,8,'6193e51cb08a21c0f666fec8265be408bf39dd316e5ac4dd3e14674e15646f04','["disks"]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{"password":{"\u0000secret":"canary-0f-the-state"},"count":1},"outputs":{"echo":{"\u0000secret":"canary-0f-the-state"},"token":{"\u0000secret":"qy4WwJbcUHQ8MRves3Is37QfBwPPIz32"},"address":{"\u0000secret":"10.1.0.2"}},"output_errors":{}}',NULL,NULL);
INSERT INTO "stacks" VALUES('572250f8-a301-4058-ac9f-8994a3055813','broken','broken','local','CREATE_FAILED','bad: the test resource bad failed, as it was told to',1798698577.3090127,1,3,'7a4af684e69c360fa7d3b15eb55557e59f863bf9c33eb1268ab1c1bb4be228b5','[]','{"resource": "bad", "reason": "the test resource bad failed, as it was told to", "file": "/srv/stacks/main.yaml", "line": 3}','{"description":"","template":"/srv/stacks/main.yaml","parameters":{}}',NULL,NULL);
INSERT INTO "stacks" VALUES('7fc7a6c5-e5d1-48a5-9166-bbd355500d70','gone',NULL,'local','DELETE_COMPLETE','',1798698577.3212757,2,6,'48432a8cace732459bc1f2f2e468bb31c4083592ad7fb2bc2b58cbb6a97eaf86','[]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{},"outputs":{},"output_errors":{}}',1,NULL);
INSERT INTO "stacks" VALUES('844fc5af-726f-4d8c-a0cc-fa18971f400e','jobs','jobs','(manifest)','RUN_COMPLETE','',1798698577.4461348,1,3,'30d1f60c58541aeb31c97300b96d34509b5e84799195bf498fc921d9823b9e34','[]',NULL,'{"template":"/srv/stacks/jobs.yaml","parameters":{"password":{"\u0000secret":"canary-0f-the-state"}}}',NULL,NULL);
INSERT INTO "stacks" VALUES('bf8f2285-df34-4c4d-99f9-73d477c07b24','cut','cut','local','CREATE_IN_PROGRESS','',1798698578.1488485,1,2,'0b6ff3e6b36c17f2e473305fd59b2c8d380766cfb348e522d9ecac4a97dc19f5','[]',NULL,'{"description":"","template":"/srv/stacks/cut.yaml","parameters":{}}',NULL,NULL);
CREATE INDEX ix_events_stack_seq ON events (stack, seq);
CREATE INDEX ix_messages_lease ON messages (lease);
CREATE INDEX ix_operations_lease ON operations (lease);
CREATE INDEX ix_resources_stack_stamp ON resources (stack, stamp);
CREATE INDEX ix_stacks_name ON stacks (name);
CREATE INDEX ix_local_addresses_port ON local_addresses (port);
CREATE INDEX ix_local_charges_quota ON local_charges (quota);
CREATE INDEX ix_local_links_target ON local_links (target);
CREATE INDEX ix_local_objects_name ON local_objects (name);
CREATE INDEX ix_local_objects_kind ON local_objects (kind);
CREATE INDEX ix_local_objects_token ON local_objects (token);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',41);
COMMIT;
