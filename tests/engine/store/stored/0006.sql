BEGIN TRANSACTION;
CREATE TABLE about (
	"key" VARCHAR NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "about" VALUES('identity','4635d88d95e74598a86308c24c0d506b');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0006');
CREATE TABLE definitions (
	id VARCHAR NOT NULL, 
	contents TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "definitions" VALUES('71dd0758f5db1eaef0ec8633c442bc63405f4f8f8ad1069f8282baf1e337714e','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  net:\n    type: OS::Neutron::Net\n    properties:\n      name: &id001\n        get_param: password\n  subnet:\n    type: OS::Neutron::Subnet\n    properties:\n      network:\n        get_resource: net\n      cidr: 10.1.0.0/24\n  port:\n    type: OS::Neutron::Port\n    properties:\n      network:\n        get_resource: net\n  web:\n    type: OS::Nova::Server\n    properties:\n      image: cirros\n      flavor: m1.small\n      user_data:\n        str_replace:\n          template: echo PW\n          params:\n            PW: *id001\n      name: *id001\n      metadata:\n        pw: *id001\n      networks:\n      - port:\n          get_resource: port\n  disks:\n    type: OS::Heat::ResourceGroup\n    properties:\n      count:\n        get_param: count\n      resource_def:\n        type: OS::Cinder::Volume\n        properties:\n          size: 10\n  site:\n    type: inner.yaml\n    properties:\n      given: *id001\n  token:\n    type: OS::Heat::RandomString\n    properties: {}\nparameters:\n  password:\n    type: string\n    hidden: true\n    default: canary-0f-the-state-default\n  count:\n    type: number\n    default: 1\noutputs:\n  echo:\n    value:\n      get_attr:\n      - site\n      - echo\n  token:\n    value:\n      get_attr:\n      - token\n      - value\n  address:\n    value:\n      get_attr:\n      - web\n      - first_address\n","/srv/stacks/inner.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  copy:\n    type: OS::Heat::Value\n    properties:\n      value:\n        get_param: given\nparameters:\n  given:\n    type: string\noutputs:\n  echo:\n    value:\n      get_attr:\n      - copy\n      - value\n"},"environments":[],"parameters":{"password":"canary-0f-the-state"},"secrets":{"password":["canary-0f-the-state","canary-0f-the-state-default"]},"stripped":["/srv/stacks/inner.yaml","/srv/stacks/main.yaml"],"search_dirs":[],"url_dirs":{},"found_at":{}}');
INSERT INTO "definitions" VALUES('db0703a37820e48892e9fef20fdef89b98b92dd6067ad408c497be78ee40d1d2','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  bad:\n    type: OS::Heat::TestResource\n    properties:\n      fail: true\n"},"environments":[],"parameters":{},"secrets":{},"stripped":["/srv/stacks/main.yaml"],"search_dirs":[],"url_dirs":{},"found_at":{}}');
INSERT INTO "definitions" VALUES('a8c25bda37c12d99a069fec791073b016c4c6605b9b5a8172793c5e8ee5c97a9','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  a:\n    type: OS::Heat::TestResource\n    properties: {}\n"},"environments":[],"parameters":{},"secrets":{},"stripped":["/srv/stacks/main.yaml"],"search_dirs":[],"url_dirs":{},"found_at":{}}');
INSERT INTO "definitions" VALUES('3e39b6ab26ed598035084747b8d575b4ddbc9b16c1632ba84278999f2d15cd25','{"template":"/srv/stacks/jobs.yaml","files":{"/srv/stacks/jobs.yaml":"var:\n  password: canary-0f-the-state\ntasks:\n- id: say\n  uses: ''@modules/shell''\n  spec:\n    run: echo ${{ var.password }}\n"},"environments":[],"parameters":{"var":{},"env":{},"folder":"/srv/stacks"},"secrets":{"":["canary-0f-the-state"]},"stripped":[],"search_dirs":[],"url_dirs":{},"found_at":{}}');
INSERT INTO "definitions" VALUES('8d87739f595a6f026f98bcea2f8d25c35724e7838432facb379ea4d25f387449','{"template":"/srv/stacks/cut.yaml","files":{"/srv/stacks/cut.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  slow:\n    type: OS::Heat::TestResource\n    properties:\n      action_wait_secs:\n        create: 600\n"},"environments":[],"parameters":{},"secrets":{},"stripped":["/srv/stacks/cut.yaml"],"search_dirs":[],"url_dirs":{},"found_at":{}}');
CREATE TABLE events (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	time DOUBLE NOT NULL, 
	stack VARCHAR NOT NULL, 
	operation INTEGER NOT NULL, 
	resource TEXT, 
	status VARCHAR NOT NULL, 
	reason TEXT NOT NULL
);
INSERT INTO "events" VALUES(1,1798699956.1748965,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(2,1798699956.2027521,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'net','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(3,1798699956.211607,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'disks','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(4,1798699956.2121542,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'site','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(5,1798699956.2127342,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'token','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(6,1798699956.2131033,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'token','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(7,1798699956.2360103,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'disks/0','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(8,1798699956.2362528,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'site/copy','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(9,1798699956.2376068,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'site/copy','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(10,1798699956.2467561,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'site','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(11,1798699956.2949073,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'net','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(12,1798699956.2960501,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'subnet','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(13,1798699956.3184891,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'disks/0','CREATE_COMPLETE','10 GB');
INSERT INTO "events" VALUES(14,1798699956.318568,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'disks','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(15,1798699956.3356099,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'subnet','CREATE_COMPLETE','10.1.0.0/24');
INSERT INTO "events" VALUES(16,1798699956.3466361,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'port','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(17,1798699956.4105368,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'port','CREATE_COMPLETE','10.1.0.2');
INSERT INTO "events" VALUES(18,1798699956.4159763,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'web','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(19,1798699956.4542286,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'web','CREATE_IN_PROGRESS','placed on cn1 cell 1');
INSERT INTO "events" VALUES(20,1798699956.4642372,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'web','CREATE_COMPLETE','cn1 cell 1');
INSERT INTO "events" VALUES(21,1798699956.4724436,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(22,1798699956.5269346,'0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',2,NULL,'PROTECT_COMPLETE','disks is protected');
INSERT INTO "events" VALUES(23,1798699956.7778013,'0b7d2c18-0259-4141-a8c1-6066887c9d46',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(24,1798699956.7959106,'0b7d2c18-0259-4141-a8c1-6066887c9d46',1,'bad','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(25,1798699956.8021276,'0b7d2c18-0259-4141-a8c1-6066887c9d46',1,'bad','CREATE_FAILED','the test resource bad failed, as it was told to');
INSERT INTO "events" VALUES(26,1798699956.8027694,'0b7d2c18-0259-4141-a8c1-6066887c9d46',1,NULL,'CREATE_FAILED','bad: the test resource bad failed, as it was told to');
INSERT INTO "events" VALUES(27,1798699956.8348513,'f8790d0e-85b2-4496-8b7d-dc3ca96c1cfa',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(28,1798699956.8483412,'f8790d0e-85b2-4496-8b7d-dc3ca96c1cfa',1,'a','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(29,1798699956.8527072,'f8790d0e-85b2-4496-8b7d-dc3ca96c1cfa',1,'a','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(30,1798699956.853368,'f8790d0e-85b2-4496-8b7d-dc3ca96c1cfa',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(31,1798699956.8937037,'f8790d0e-85b2-4496-8b7d-dc3ca96c1cfa',2,NULL,'DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(32,1798699956.9098256,'f8790d0e-85b2-4496-8b7d-dc3ca96c1cfa',2,'a','DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(33,1798699956.9196653,'f8790d0e-85b2-4496-8b7d-dc3ca96c1cfa',2,'a','DELETE_COMPLETE','');
INSERT INTO "events" VALUES(34,1798699956.9204536,'f8790d0e-85b2-4496-8b7d-dc3ca96c1cfa',2,NULL,'DELETE_COMPLETE','');
INSERT INTO "events" VALUES(35,1798699957.4233935,'cdee785f-b445-4ef8-b6c4-0bbd378494b4',1,NULL,'RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(36,1798699957.4365225,'cdee785f-b445-4ef8-b6c4-0bbd378494b4',1,'say','RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(37,1798699957.4626868,'cdee785f-b445-4ef8-b6c4-0bbd378494b4',1,'say','RUN_IN_PROGRESS','******');
INSERT INTO "events" VALUES(38,1798699957.4662457,'cdee785f-b445-4ef8-b6c4-0bbd378494b4',1,'say','RUN_COMPLETE','');
INSERT INTO "events" VALUES(39,1798699957.4729216,'cdee785f-b445-4ef8-b6c4-0bbd378494b4',1,NULL,'RUN_COMPLETE','');
INSERT INTO "events" VALUES(40,1798699961.7199047,'3d2b98da-f9f8-443e-b73d-a52261cf3df0',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(41,1798699961.7690384,'3d2b98da-f9f8-443e-b73d-a52261cf3df0',1,'slow','CREATE_IN_PROGRESS','');
CREATE TABLE heat_drift (
	stack VARCHAR NOT NULL, 
	project VARCHAR NOT NULL, 
	findings TEXT NOT NULL, 
	PRIMARY KEY (stack)
);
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
INSERT INTO "local_addresses" VALUES('854afb1e-8cce-48c1-850a-1420937b5fdc','10.1.0.2','644880c1-aacf-42a4-8637-fb4917a6c876');
CREATE TABLE local_allocations (
	consumer VARCHAR NOT NULL, 
	provider VARCHAR NOT NULL, 
	resource_class VARCHAR NOT NULL, 
	amount BIGINT NOT NULL, 
	PRIMARY KEY (consumer, provider, resource_class)
);
INSERT INTO "local_allocations" VALUES('foreign','cn1-0','VCPU',2);
INSERT INTO "local_allocations" VALUES('15c94b8d-912e-47d9-a664-54bdaf8b526b','cn1','DISK_GB',20);
INSERT INTO "local_allocations" VALUES('15c94b8d-912e-47d9-a664-54bdaf8b526b','cn1-1','VCPU',1);
INSERT INTO "local_allocations" VALUES('15c94b8d-912e-47d9-a664-54bdaf8b526b','cn1-1','MEMORY_MB',2048);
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
INSERT INTO "local_charges" VALUES('56f49598-433b-4b4d-bb0b-df98d6164115','networks',1);
INSERT INTO "local_charges" VALUES('cb8d15eb-9bee-4e02-ae52-1485bb3070ff','volumes',1);
INSERT INTO "local_charges" VALUES('cb8d15eb-9bee-4e02-ae52-1485bb3070ff','gigabytes',10);
INSERT INTO "local_charges" VALUES('cb8d15eb-9bee-4e02-ae52-1485bb3070ff','volumes___DEFAULT__',1);
INSERT INTO "local_charges" VALUES('cb8d15eb-9bee-4e02-ae52-1485bb3070ff','gigabytes___DEFAULT__',10);
INSERT INTO "local_charges" VALUES('854afb1e-8cce-48c1-850a-1420937b5fdc','subnets',1);
INSERT INTO "local_charges" VALUES('644880c1-aacf-42a4-8637-fb4917a6c876','ports',1);
INSERT INTO "local_charges" VALUES('15c94b8d-912e-47d9-a664-54bdaf8b526b','instances',1);
INSERT INTO "local_charges" VALUES('15c94b8d-912e-47d9-a664-54bdaf8b526b','cores',1);
INSERT INTO "local_charges" VALUES('15c94b8d-912e-47d9-a664-54bdaf8b526b','ram',2048);
CREATE TABLE local_claims (
	consumer VARCHAR NOT NULL, 
	claim JSON NOT NULL, 
	PRIMARY KEY (consumer)
);
CREATE TABLE local_ledger_revision (
	token VARCHAR NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "local_ledger_revision" VALUES('bd04d157e559406e93535b30e1947bf6');
CREATE TABLE local_links (
	holder VARCHAR NOT NULL, 
	target VARCHAR NOT NULL, 
	PRIMARY KEY (holder, target)
);
INSERT INTO "local_links" VALUES('local','default');
INSERT INTO "local_links" VALUES('ced0b41f-c556-54a5-931e-86160c3bb823','2e1967f7-e55b-5663-acda-09a0ed6094f4');
INSERT INTO "local_links" VALUES('dbc7064e-2b08-580c-babd-2e99d4fc7750','2c5516ca-44e3-57bb-8b58-d9fa4d26be8d');
INSERT INTO "local_links" VALUES('854afb1e-8cce-48c1-850a-1420937b5fdc','56f49598-433b-4b4d-bb0b-df98d6164115');
INSERT INTO "local_links" VALUES('644880c1-aacf-42a4-8637-fb4917a6c876','56f49598-433b-4b4d-bb0b-df98d6164115');
INSERT INTO "local_links" VALUES('644880c1-aacf-42a4-8637-fb4917a6c876','854afb1e-8cce-48c1-850a-1420937b5fdc');
INSERT INTO "local_links" VALUES('644880c1-aacf-42a4-8637-fb4917a6c876','b6cf9a9c-370f-5dec-b398-ce5dacaf08b0');
INSERT INTO "local_links" VALUES('644880c1-aacf-42a4-8637-fb4917a6c876','15c94b8d-912e-47d9-a664-54bdaf8b526b');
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
INSERT INTO "local_objects" VALUES(1,'default','domain','Default',NULL,1,'{"id": "default", "name": "Default", "enabled": true, "kind": "domain", "declared": true}');
INSERT INTO "local_objects" VALUES(3,'01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc','flavor','m1.small',NULL,1,'{"id": "01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc", "name": "m1.small", "is_public": true, "extra_specs": {}, "tenants": [], "vcpus": 1, "ram": 2048, "disk": 20, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}');
INSERT INTO "local_objects" VALUES(11,'29cb156d-55cd-5550-9a89-ffe420f370bd','image','cirros',NULL,1,'{"id": "29cb156d-55cd-5550-9a89-ffe420f370bd", "name": "cirros", "status": "active", "min_ram": 0, "min_disk": 0, "properties": {}, "kind": "image", "declared": true}');
INSERT INTO "local_objects" VALUES(12,'ee783335-e014-55b1-acc6-f1448ca1271c','keypair','default',NULL,1,'{"id": "ee783335-e014-55b1-acc6-f1448ca1271c", "name": "default", "kind": "keypair", "declared": true}');
INSERT INTO "local_objects" VALUES(13,'b6cf9a9c-370f-5dec-b398-ce5dacaf08b0','security_group','default',NULL,1,'{"id": "b6cf9a9c-370f-5dec-b398-ce5dacaf08b0", "name": "default", "description": "", "stateful": true, "tenant_id": "local", "kind": "security_group", "declared": true}');
INSERT INTO "local_objects" VALUES(14,'6cca87a1-cb81-5743-8543-a1e0baa41714','volume_type','__DEFAULT__',NULL,1,'{"id": "6cca87a1-cb81-5743-8543-a1e0baa41714", "name": "__DEFAULT__", "is_public": true, "description": null, "qos_specs_id": null, "multiattach": false, "kind": "volume_type", "declared": true, "projects": []}');
INSERT INTO "local_objects" VALUES(15,'local','project','local',NULL,1,'{"id": "local", "name": "local", "domain_id": "default", "enabled": true, "is_domain": false, "kind": "project", "declared": true, "parent_id": "default"}');
INSERT INTO "local_objects" VALUES(16,'88f500a9-c077-5169-bbe9-e1794edf0203','role','admin',NULL,1,'{"id": "88f500a9-c077-5169-bbe9-e1794edf0203", "name": "admin", "domain_id": null, "kind": "role", "declared": true}');
INSERT INTO "local_objects" VALUES(17,'2530d6e4-22b4-54bb-b1ad-496644cbb39a','role','member',NULL,1,'{"id": "2530d6e4-22b4-54bb-b1ad-496644cbb39a", "name": "member", "domain_id": null, "kind": "role", "declared": true}');
INSERT INTO "local_objects" VALUES(18,'da7d3ac1-f5b4-5cf5-9bb5-3b9826289ece','role','reader',NULL,1,'{"id": "da7d3ac1-f5b4-5cf5-9bb5-3b9826289ece", "name": "reader", "domain_id": null, "kind": "role", "declared": true}');
INSERT INTO "local_objects" VALUES(19,'2e1967f7-e55b-5663-acda-09a0ed6094f4','network','public',NULL,1,'{"id": "2e1967f7-e55b-5663-acda-09a0ed6094f4", "name": "public", "status": "ACTIVE", "admin_state_up": true, "shared": false, "router:external": true, "port_security_enabled": true, "mtu": 1500, "tenant_id": "local", "tags": [], "kind": "network", "declared": true, "default": false, "provider:physical_network": null}');
INSERT INTO "local_objects" VALUES(20,'ced0b41f-c556-54a5-931e-86160c3bb823','subnet','public-subnet',NULL,1,'{"id": "ced0b41f-c556-54a5-931e-86160c3bb823", "name": "public-subnet", "ip_version": 4, "enable_dhcp": true, "dns_nameservers": [], "host_routes": [], "tags": [], "cidr": "203.0.113.0/24", "network_id": "2e1967f7-e55b-5663-acda-09a0ed6094f4", "routed": false, "kind": "subnet", "declared": true, "gateway_ip": "203.0.113.1", "allocation_pools": [{"start": "203.0.113.2", "end": "203.0.113.254"}], "tenant_id": "local"}');
INSERT INTO "local_objects" VALUES(21,'2c5516ca-44e3-57bb-8b58-d9fa4d26be8d','network','private',NULL,1,'{"id": "2c5516ca-44e3-57bb-8b58-d9fa4d26be8d", "name": "private", "status": "ACTIVE", "admin_state_up": true, "shared": false, "router:external": false, "port_security_enabled": true, "mtu": 1500, "tenant_id": "local", "tags": [], "kind": "network", "declared": true, "default": true, "provider:physical_network": null}');
INSERT INTO "local_objects" VALUES(22,'dbc7064e-2b08-580c-babd-2e99d4fc7750','subnet','private-subnet',NULL,1,'{"id": "dbc7064e-2b08-580c-babd-2e99d4fc7750", "name": "private-subnet", "ip_version": 4, "enable_dhcp": true, "dns_nameservers": [], "host_routes": [], "tags": [], "cidr": "10.0.0.0/24", "network_id": "2c5516ca-44e3-57bb-8b58-d9fa4d26be8d", "routed": true, "kind": "subnet", "declared": true, "gateway_ip": "10.0.0.1", "allocation_pools": [{"start": "10.0.0.2", "end": "10.0.0.254"}], "tenant_id": "local"}');
INSERT INTO "local_objects" VALUES(23,'56f49598-433b-4b4d-bb0b-df98d6164115','network','canary-0f-the-state','46d2437b53ac4526998db952c3d2f57e',0,'{"id": "56f49598-433b-4b4d-bb0b-df98d6164115", "name": "canary-0f-the-state", "status": "ACTIVE", "admin_state_up": true, "shared": false, "router:external": false, "port_security_enabled": true, "mtu": 1500, "tenant_id": "local", "tags": [], "kind": "network"}');
INSERT INTO "local_objects" VALUES(24,'cb8d15eb-9bee-4e02-ae52-1485bb3070ff','volume','shop-disks-0-ca50402a','fc91ae02e5fc4bcfa905617fb4395089',0,'{"id": "cb8d15eb-9bee-4e02-ae52-1485bb3070ff", "name": "shop-disks-0-ca50402a", "attachments": [], "availability_zone": null, "description": null, "encrypted": false, "metadata": {}, "multiattach": false, "snapshot_id": null, "source_volid": null, "size": 10, "kind": "volume", "volume_type": "__DEFAULT__", "bootable": "false", "created_at": "2026-12-31T06:52:36.270326"}');
INSERT INTO "local_objects" VALUES(25,'854afb1e-8cce-48c1-850a-1420937b5fdc','subnet','shop-subnet-14f815bc','ddd4d36f5eba490a95ac0f2f833cc9fc',0,'{"id": "854afb1e-8cce-48c1-850a-1420937b5fdc", "name": "shop-subnet-14f815bc", "ip_version": 4, "enable_dhcp": true, "dns_nameservers": [], "host_routes": [], "tags": [], "network_id": "56f49598-433b-4b4d-bb0b-df98d6164115", "cidr": "10.1.0.0/24", "kind": "subnet", "gateway_ip": "10.1.0.1", "allocation_pools": [{"start": "10.1.0.2", "end": "10.1.0.254"}], "tenant_id": "local"}');
INSERT INTO "local_objects" VALUES(26,'644880c1-aacf-42a4-8637-fb4917a6c876','port','shop-port-d014f8aa','6bcf8684651242b681e12f37525d7a7f',0,'{"id": "644880c1-aacf-42a4-8637-fb4917a6c876", "name": "shop-port-d014f8aa", "admin_state_up": true, "device_id": "15c94b8d-912e-47d9-a664-54bdaf8b526b", "device_owner": "compute:nova", "allowed_address_pairs": [], "binding:vnic_type": "normal", "tenant_id": "local", "tags": [], "network_id": "56f49598-433b-4b4d-bb0b-df98d6164115", "kind": "port", "mac_address": "fa:16:3e:64:48:80", "port_security_enabled": true, "security_groups": ["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"], "ip_allocation": "immediate", "fixed_ips": [{"subnet_id": "854afb1e-8cce-48c1-850a-1420937b5fdc", "ip_address": "10.1.0.2"}]}');
INSERT INTO "local_objects" VALUES(27,'15c94b8d-912e-47d9-a664-54bdaf8b526b','server','canary-0f-the-state','6e86e8a7c52c459b93057f417b017daa',0,'{"id": "15c94b8d-912e-47d9-a664-54bdaf8b526b", "name": "canary-0f-the-state", "status": "ACTIVE", "metadata": {"pw": "canary-0f-the-state"}, "tags": [], "security_groups": [], "scheduler_hints": {}, "block_device_mapping_v2": [], "key_name": null, "accessIPv4": "", "accessIPv6": "", "tenant_id": "local", "ports": ["644880c1-aacf-42a4-8637-fb4917a6c876"], "volumes": [], "kind": "server", "flavor": {"id": "01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc", "name": "m1.small", "is_public": true, "extra_specs": {}, "tenants": [], "vcpus": 1, "ram": 2048, "disk": 20, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}, "image": {"id": "29cb156d-55cd-5550-9a89-ffe420f370bd"}, "requested_zone": null, "availability_zone": "nova", "instance_name": "instance-15c94b8d", "image_properties": {}, "port_needs": {"644880c1-aacf-42a4-8637-fb4917a6c876": {"physnet": null, "vnic_type": "normal", "tunneled": true, "physnet_known": true, "numa_policy": null, "trusted": false}}, "host": "cn1", "cells": [1]}');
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
INSERT INTO "operations" VALUES('0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'71dd0758f5db1eaef0ec8633c442bc63405f4f8f8ad1069f8282baf1e337714e',0,1798699956.1668186,1798699956.4724484,9,9,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES('0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',2,'protect','PROTECT_COMPLETE','operator@workstation',NULL,NULL,0,1798699956.5253274,1798699956.526937,0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES('0b7d2c18-0259-4141-a8c1-6066887c9d46',1,'create','CREATE_FAILED','operator@workstation',NULL,'db0703a37820e48892e9fef20fdef89b98b92dd6067ad408c497be78ee40d1d2',0,1798699956.7774355,1798699956.802773,0,1,'{"resource": "bad", "reason": "the test resource bad failed, as it was told to", "file": "/srv/stacks/main.yaml", "line": 3}',NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES('f8790d0e-85b2-4496-8b7d-dc3ca96c1cfa',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'a8c25bda37c12d99a069fec791073b016c4c6605b9b5a8172793c5e8ee5c97a9',0,1798699956.83441,1798699956.8533719,1,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES('f8790d0e-85b2-4496-8b7d-dc3ca96c1cfa',2,'delete','DELETE_COMPLETE','operator@workstation',NULL,NULL,0,1798699956.8928728,1798699956.9204586,1,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES('cdee785f-b445-4ef8-b6c4-0bbd378494b4',1,'run','RUN_COMPLETE','operator@workstation',NULL,'3e39b6ab26ed598035084747b8d575b4ddbc9b16c1632ba84278999f2d15cd25',0,1798699957.4204433,1798699957.4729295,1,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES('3d2b98da-f9f8-443e-b73d-a52261cf3df0',1,'create','CREATE_IN_PROGRESS','operator@workstation','6d8f249dfea34beb9d35e5fdf882d887','8d87739f595a6f026f98bcea2f8d25c35724e7838432facb379ea4d25f387449',0,1798699961.698817,NULL,0,1,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE plans (
	id VARCHAR NOT NULL, 
	created DOUBLE NOT NULL, 
	contents TEXT NOT NULL, 
	stack VARCHAR, 
	PRIMARY KEY (id)
);
INSERT INTO "plans" VALUES('9ba3d185-0fdb-4b44-99f7-51e39e63b9cd',1798699956.7438755,'{"id": "9ba3d185-0fdb-4b44-99f7-51e39e63b9cd", "stack": "shop", "action": "update", "changes": [{"resource": "net", "type": "OS::Neutron::Net", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "name"}, "diff": [{"property": "name", "before": "******", "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 3, "path": null}}, {"resource": "subnet", "type": "OS::Neutron::Subnet", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": ["net"], "container": false, "deferred": false, "deletion_policy": null, "note": "10.1.0.0/24", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 8, "path": null}}, {"resource": "port", "type": "OS::Neutron::Port", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": ["net", "subnet"], "container": false, "deferred": false, "deletion_policy": null, "note": "10.1.0.2", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 14, "path": null}}, {"resource": "web", "type": "OS::Nova::Server", "action": "replace", "certain": true, "effects": ["data-loss", "downtime"], "cause": {"kind": "property", "name": "user_data"}, "diff": [{"property": "metadata", "before": {"pw": "******"}, "after": {"pw": "******"}}, {"property": "name", "before": "******", "after": "******"}, {"property": "user_data", "before": "******", "after": "******"}], "requires": ["port"], "container": false, "deferred": false, "deletion_policy": "Delete", "note": "cn1 cell 1 \u2192 cn1 cell 0", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 19, "path": null}}, {"resource": "disks", "type": "OS::Heat::ResourceGroup", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "count"}, "diff": [{"property": "count", "before": 1, "after": 2}], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": "1 member", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 35, "path": null}}, {"resource": "disks/0", "type": "OS::Cinder::Volume", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "10 GB", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 41, "path": null}}, {"resource": "disks/1", "type": "OS::Cinder::Volume", "action": "create", "certain": true, "effects": [], "cause": null, "diff": [{"property": "metadata", "before": null, "after": {}}, {"property": "multiattach", "before": null, "after": false}, {"property": "size", "before": null, "after": 10}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 41, "path": null}}, {"resource": "site", "type": "inner.yaml", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "given"}, "diff": [{"property": "given", "before": "******", "after": "******"}], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": "", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 44, "path": null}}, {"resource": "site/copy", "type": "OS::Heat::Value", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "value"}, "diff": [{"property": "value", "before": "******", "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": [], "location": {"file": "/srv/stacks/inner.yaml", "line": 3, "path": null}}, {"resource": "token", "type": "OS::Heat::RandomString", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": [], "location": {"file": "/srv/stacks/main.yaml", "line": 48, "path": null}}], "fit": {"verdict": "fits", "reasons": [], "placements": {"web": {"cn1": {"DISK_GB": 20}, "cn1-0": {"VCPU": 1, "MEMORY_MB": 2048}}}, "usage": [{"provider": "cn1", "host": "cn1", "resource_class": "DISK_GB", "capacity": 1000, "before": 20, "peak": 40, "after": 20, "cell": null}, {"provider": "cn1-0", "host": "cn1", "resource_class": "VCPU", "capacity": 8, "before": 2, "peak": 3, "after": 3, "cell": 0}, {"provider": "cn1-0", "host": "cn1", "resource_class": "MEMORY_MB", "capacity": 16384, "before": 0, "peak": 2048, "after": 2048, "cell": 0}, {"provider": "cn1-1", "host": "cn1", "resource_class": "VCPU", "capacity": 8, "before": 1, "peak": 1, "after": 0, "cell": 1}, {"provider": "cn1-1", "host": "cn1", "resource_class": "MEMORY_MB", "capacity": 16384, "before": 2048, "peak": 2048, "after": 0, "cell": 1}], "details": [], "claims": {}, "released": ["15c94b8d-912e-47d9-a664-54bdaf8b526b"]}, "warnings": [], "refusals": [], "parameters": [{"property": "password", "before": "******", "after": "******"}, {"property": "count", "before": 1, "after": 2}], "outputs": [{"property": "echo", "before": "******", "after": "******"}, {"property": "address", "before": "******", "after": {"unknown": true}}], "_basis": {"stack_id": "0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad", "revision": 2, "cloud": "local", "definition": {"template": "/srv/stacks/main.yaml", "files": {"/srv/stacks/main.yaml": "heat_template_version: ''2021-04-16''\nresources:\n  net:\n    type: OS::Neutron::Net\n    properties:\n      name: &id001\n        get_param: password\n  subnet:\n    type: OS::Neutron::Subnet\n    properties:\n      network:\n        get_resource: net\n      cidr: 10.1.0.0/24\n  port:\n    type: OS::Neutron::Port\n    properties:\n      network:\n        get_resource: net\n  web:\n    type: OS::Nova::Server\n    properties:\n      image: cirros\n      flavor: m1.small\n      user_data:\n        str_replace:\n          template: echo PW\n          params:\n            PW: *id001\n      name: *id001\n      metadata:\n        pw: *id001\n      networks:\n      - port:\n          get_resource: port\n  disks:\n    type: OS::Heat::ResourceGroup\n    properties:\n      count:\n        get_param: count\n      resource_def:\n        type: OS::Cinder::Volume\n        properties:\n          size: 10\n  site:\n    type: inner.yaml\n    properties:\n      given: *id001\n  token:\n    type: OS::Heat::RandomString\n    properties: {}\nparameters:\n  password:\n    type: string\n    hidden: true\n    default: canary-0f-the-state-default\n  count:\n    type: number\n    default: 1\noutputs:\n  echo:\n    value:\n      get_attr:\n      - site\n      - echo\n  token:\n    value:\n      get_attr:\n      - token\n      - value\n  address:\n    value:\n      get_attr:\n      - web\n      - first_address\n", "/srv/stacks/inner.yaml": "heat_template_version: ''2021-04-16''\nresources:\n  copy:\n    type: OS::Heat::Value\n    properties:\n      value:\n        get_param: given\nparameters:\n  given:\n    type: string\noutputs:\n  echo:\n    value:\n      get_attr:\n      - copy\n      - value\n"}, "environments": [], "parameters": {"password": "canary-0f-the-state-2", "count": 2}, "secrets": {"password": ["canary-0f-the-state", "canary-0f-the-state-2", "canary-0f-the-state-default"]}, "stripped": ["/srv/stacks/inner.yaml", "/srv/stacks/main.yaml"], "search_dirs": [], "url_dirs": {}, "found_at": {}}, "rehearse": false, "refresh": false, "forced": {}, "adopted": {}, "protects": [], "undoes": null, "signal_url": null, "scaling": null, "sender": "", "queued_signal": null, "heat": null, "message": "", "commit": null, "observations": {}, "chosen": {"net": "46d2437b53ac4526998db952c3d2f57e", "subnet": "ddd4d36f5eba490a95ac0f2f833cc9fc", "port": "6bcf8684651242b681e12f37525d7a7f", "web": "6e86e8a7c52c459b93057f417b017daa", "disks": "261f04e29c13457a9846bd8aa2ba2d56", "disks/0": "fc91ae02e5fc4bcfa905617fb4395089", "site": "83534fc9b27b4d9d82366f048c5200c1", "site/copy": "1d25ba6ff5f3418c83206152574cd09b", "token": "05be835f03bf4514b13bfaf4168469ce"}, "doomed": ["6e86e8a7c52c459b93057f417b017daa"], "lost": [], "spared": [], "spots": {"web": {"allocation": {"cn1": {"DISK_GB": 20}, "cn1-0": {"VCPU": 1, "MEMORY_MB": 2048}}, "host": "cn1", "cells": [0], "claim": null}}, "waits_for": {}, "implied_handovers": {}, "address_sources": {}, "capacity_revision": "bd04d157e559406e93535b30e1947bf6 {}", "dry_run_pending": false, "dry_run_fit": {"verdict": "fits", "reasons": [], "placements": {}, "usage": [], "details": [], "claims": {}, "released": []}, "read_attributes": {}, "indirect_changes": {}, "tasks": null}}','shop');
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
INSERT INTO "resources" VALUES('05be835f03bf4514b13bfaf4168469ce','0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',2,'token','a6ac8a7c-5ee0-43a3-909d-2a3b7490c2c2','{"type":"OS::Heat::RandomString","label":"OS::Heat::RandomString","position":8,"status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":48,"started":1798699956.2127314,"finished":1798699956.213101,"created_by":1,"built":true}','{"properties":{"character_classes":[{"class":"lettersdigits","min":1}],"length":32},"attributes":{"value":{"\u0000secret":"QlnhRpDSNC2x7BXezOFSsM35V4gEGnN0"}},"data":{"value":{"\u0000secret":"QlnhRpDSNC2x7BXezOFSsM35V4gEGnN0"}}}');
INSERT INTO "resources" VALUES('1d25ba6ff5f3418c83206152574cd09b','0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',3,'site/copy','b9334b16-cdd6-4657-a66c-1594cd8c571d','{"type":"OS::Heat::Value","label":"OS::Heat::Value","parent":"83534fc9b27b4d9d82366f048c5200c1","position":7,"status":"CREATE_COMPLETE","file":"/srv/stacks/inner.yaml","line":3,"started":1798699956.2362485,"finished":1798699956.2376032,"created_by":1,"built":true}','{"properties":{"value":{"\u0000secret":"canary-0f-the-state"}},"attributes":{"value":{"\u0000secret":"canary-0f-the-state"}}}');
INSERT INTO "resources" VALUES('83534fc9b27b4d9d82366f048c5200c1','0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',4,'site','2aa1ae11-dd22-405d-a93b-78b2c7ff32d0','{"type":"template","label":"inner.yaml","container":true,"position":6,"status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":44,"started":1798699956.212151,"finished":1798699956.2467468,"created_by":1,"built":true}','{"properties":{"given":{"\u0000secret":"canary-0f-the-state"}},"attributes":{"OS::reference":"arn:openstack:heat::local:stacks/shop-site-d0362fe8bf77/2aa1ae11-dd22-405d-a93b-78b2c7ff32d0"},"data":{"parameters":{"given":{"\u0000secret":"canary-0f-the-state"}},"stack_name":"shop-site-d0362fe8bf77"}}');
INSERT INTO "resources" VALUES('46d2437b53ac4526998db952c3d2f57e','0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',5,'net','56f49598-433b-4b4d-bb0b-df98d6164115','{"type":"OS::Neutron::Net","label":"OS::Neutron::Net","status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":3,"started":1798699956.2027462,"finished":1798699956.2949004,"created_by":1,"built":true}','{"properties":{"admin_state_up":true,"name":{"\u0000secret":"canary-0f-the-state"},"shared":false,"value_specs":{}},"attributes":{"admin_state_up":true,"l2_adjacency":null,"mtu":1500,"name":{"\u0000secret":"canary-0f-the-state"},"port_security_enabled":true,"qos_policy_id":null,"segments":[],"status":"ACTIVE","subnets":[],"tenant_id":"local","show":{"id":"56f49598-433b-4b4d-bb0b-df98d6164115","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":[]}}}');
INSERT INTO "resources" VALUES('fc91ae02e5fc4bcfa905617fb4395089','0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',6,'disks/0','cb8d15eb-9bee-4e02-ae52-1485bb3070ff','{"type":"OS::Cinder::Volume","label":"OS::Cinder::Volume","parent":"261f04e29c13457a9846bd8aa2ba2d56","position":5,"status":"CREATE_COMPLETE","reason":"10 GB","summary":"10 GB","file":"/srv/stacks/main.yaml","line":41,"started":1798699956.2360022,"finished":1798699956.3184826,"created_by":1,"built":true}','{"properties":{"metadata":{},"multiattach":false,"size":10},"attributes":{"attachments":"[]","attachments_list":[],"availability_zone":"nova","bootable":"false","created_at":"2026-12-31T06:52:36.270326","display_description":null,"display_name":"shop-disks-0-ca50402a","encrypted":"False","metadata":"{}","metadata_values":{},"multiattach":false,"size":"10","snapshot_id":"None","source_volid":"None","status":"available","volume_type":"__DEFAULT__","show":{"id":"cb8d15eb-9bee-4e02-ae52-1485bb3070ff","name":"shop-disks-0-ca50402a","attachments":[],"availability_zone":"nova","description":null,"encrypted":false,"metadata":{},"multiattach":false,"snapshot_id":null,"source_volid":null,"size":10,"kind":"volume","volume_type":"__DEFAULT__","bootable":"false","created_at":"2026-12-31T06:52:36.270326","status":"available"}},"data":{"default_name":"shop-disks-0-ca50402a"}}');
INSERT INTO "resources" VALUES('261f04e29c13457a9846bd8aa2ba2d56','0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',6,'disks','9dc4ac3a-cae4-46d0-9f56-bddb980b5645','{"type":"OS::Heat::ResourceGroup","label":"OS::Heat::ResourceGroup","container":true,"position":4,"status":"CREATE_COMPLETE","summary":"1 member","file":"/srv/stacks/main.yaml","line":35,"started":1798699956.211598,"finished":1798699956.318566,"created_by":1,"built":true}','{"properties":{"count":1,"index_var":"%index%","removal_policies":[],"removal_policies_mode":"append","resource_def":{"properties":{"size":10},"type":"OS::Cinder::Volume"}},"attributes":{"OS::reference":"9dc4ac3a-cae4-46d0-9f56-bddb980b5645"},"data":{"removed":[],"stack_name":"shop-disks-3988c54dab23"}}');
INSERT INTO "resources" VALUES('ddd4d36f5eba490a95ac0f2f833cc9fc','0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',6,'subnet','854afb1e-8cce-48c1-850a-1420937b5fdc','{"type":"OS::Neutron::Subnet","label":"OS::Neutron::Subnet","position":1,"status":"CREATE_COMPLETE","reason":"10.1.0.0/24","summary":"10.1.0.0/24","file":"/srv/stacks/main.yaml","line":8,"requires":["net"],"started":1798699956.2960446,"finished":1798699956.3356037,"created_by":1,"built":true}','{"properties":{"cidr":"10.1.0.0/24","dns_nameservers":[],"enable_dhcp":true,"ip_version":4,"network":"56f49598-433b-4b4d-bb0b-df98d6164115","value_specs":{}},"attributes":{"allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}],"cidr":"10.1.0.0/24","dns_nameservers":[],"enable_dhcp":true,"gateway_ip":"10.1.0.1","host_routes":[],"ip_version":4,"name":"shop-subnet-14f815bc","network_id":"56f49598-433b-4b4d-bb0b-df98d6164115","tenant_id":"local","show":{"id":"854afb1e-8cce-48c1-850a-1420937b5fdc","name":"shop-subnet-14f815bc","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tags":[],"network_id":"56f49598-433b-4b4d-bb0b-df98d6164115","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}],"tenant_id":"local"}},"data":{"default_name":"shop-subnet-14f815bc"}}');
INSERT INTO "resources" VALUES('6bcf8684651242b681e12f37525d7a7f','0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',8,'port','644880c1-aacf-42a4-8637-fb4917a6c876','{"type":"OS::Neutron::Port","label":"OS::Neutron::Port","position":2,"status":"CREATE_COMPLETE","reason":"10.1.0.2","summary":"10.1.0.2","file":"/srv/stacks/main.yaml","line":14,"requires":["net","subnet"],"started":1798699956.34663,"finished":1798699956.4105296,"created_by":1,"built":true}','{"properties":{"admin_state_up":true,"binding:vnic_type":"normal","device_id":"","device_owner":"","network":"56f49598-433b-4b4d-bb0b-df98d6164115","no_fixed_ips":false,"replacement_policy":"AUTO","value_specs":{}},"attributes":{"admin_state_up":true,"allowed_address_pairs":[],"device_id":"","device_owner":"","dns_assignment":null,"fixed_ips":[{"subnet_id":"854afb1e-8cce-48c1-850a-1420937b5fdc","ip_address":"10.1.0.2"}],"mac_address":"fa:16:3e:64:48:80","name":"shop-port-d014f8aa","network":{"id":"56f49598-433b-4b4d-bb0b-df98d6164115","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["854afb1e-8cce-48c1-850a-1420937b5fdc"]},"network_id":"56f49598-433b-4b4d-bb0b-df98d6164115","port_security_enabled":true,"propagate_uplink_status":null,"qos_policy_id":null,"security_groups":["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"],"status":"DOWN","subnets":[{"id":"854afb1e-8cce-48c1-850a-1420937b5fdc","name":"shop-subnet-14f815bc","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tags":[],"network_id":"56f49598-433b-4b4d-bb0b-df98d6164115","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}],"tenant_id":"local"}],"tenant_id":"local","show":{"id":"644880c1-aacf-42a4-8637-fb4917a6c876","name":"shop-port-d014f8aa","admin_state_up":true,"device_id":"","device_owner":"","allowed_address_pairs":[],"binding:vnic_type":"normal","tenant_id":"local","tags":[],"network_id":"56f49598-433b-4b4d-bb0b-df98d6164115","kind":"port","mac_address":"fa:16:3e:64:48:80","port_security_enabled":true,"security_groups":["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"],"ip_allocation":"immediate","fixed_ips":[{"subnet_id":"854afb1e-8cce-48c1-850a-1420937b5fdc","ip_address":"10.1.0.2"}],"status":"DOWN"}},"data":{"default_name":"shop-port-d014f8aa"}}');
INSERT INTO "resources" VALUES('6e86e8a7c52c459b93057f417b017daa','0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad',10,'web','15c94b8d-912e-47d9-a664-54bdaf8b526b','{"type":"OS::Nova::Server","label":"OS::Nova::Server","position":3,"status":"CREATE_COMPLETE","reason":"cn1 cell 1","summary":"cn1 cell 1","file":"/srv/stacks/main.yaml","line":19,"requires":["port"],"started":1798699956.4159703,"finished":1798699956.4642315,"created_by":1,"built":true}','{"properties":{"deployment_swift_data":{},"flavor":"m1.small","flavor_update_policy":"RESIZE","image":"cirros","image_update_policy":"REBUILD","metadata":{"pw":{"\u0000secret":"canary-0f-the-state"}},"name":{"\u0000secret":"canary-0f-the-state"},"networks":[{"port":"644880c1-aacf-42a4-8637-fb4917a6c876"}],"personality":{},"security_groups":[],"software_config_transport":"POLL_SERVER_CFN","user_data":{"\u0000secret":"echo canary-0f-the-state"},"user_data_format":"HEAT_CFNTOOLS","user_data_update_policy":"REPLACE"},"attributes":{"accessIPv4":"","accessIPv6":"","addresses":{"\u0000secret":{"canary-0f-the-state":[{"addr":"10.1.0.2","version":4,"OS-EXT-IPS-MAC:mac_addr":"fa:16:3e:64:48:80","OS-EXT-IPS:type":"fixed","port":"644880c1-aacf-42a4-8637-fb4917a6c876","subnets":[{"id":"854afb1e-8cce-48c1-850a-1420937b5fdc","name":"shop-subnet-14f815bc","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tags":[],"network_id":"56f49598-433b-4b4d-bb0b-df98d6164115","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}],"tenant_id":"local"}],"network":{"id":"56f49598-433b-4b4d-bb0b-df98d6164115","name":"canary-0f-the-state","status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["854afb1e-8cce-48c1-850a-1420937b5fdc"]}}],"56f49598-433b-4b4d-bb0b-df98d6164115":[{"addr":"10.1.0.2","version":4,"OS-EXT-IPS-MAC:mac_addr":"fa:16:3e:64:48:80","OS-EXT-IPS:type":"fixed","port":"644880c1-aacf-42a4-8637-fb4917a6c876","subnets":[{"id":"854afb1e-8cce-48c1-850a-1420937b5fdc","name":"shop-subnet-14f815bc","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tags":[],"network_id":"56f49598-433b-4b4d-bb0b-df98d6164115","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}],"tenant_id":"local"}],"network":{"id":"56f49598-433b-4b4d-bb0b-df98d6164115","name":"canary-0f-the-state","status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["854afb1e-8cce-48c1-850a-1420937b5fdc"]}}]}},"console_urls":{},"first_address":"10.1.0.2","instance_name":"instance-15c94b8d","name":{"\u0000secret":"canary-0f-the-state"},"networks":{"\u0000secret":{"canary-0f-the-state":["10.1.0.2"],"56f49598-433b-4b4d-bb0b-df98d6164115":["10.1.0.2"]}},"os_collect_config":{},"tags":[],"show":{"id":"15c94b8d-912e-47d9-a664-54bdaf8b526b","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","metadata":{"pw":{"\u0000secret":"canary-0f-the-state"}},"tags":[],"security_groups":[],"scheduler_hints":{},"block_device_mapping_v2":[],"key_name":null,"accessIPv4":"","accessIPv6":"","tenant_id":"local","ports":["644880c1-aacf-42a4-8637-fb4917a6c876"],"volumes":[],"kind":"server","flavor":{"id":"01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc","name":"m1.small","is_public":true,"extra_specs":{},"tenants":[],"vcpus":1,"ram":2048,"disk":20,"ephemeral":0,"swap":0,"kind":"flavor","declared":true},"image":{"id":"29cb156d-55cd-5550-9a89-ffe420f370bd"},"requested_zone":null,"availability_zone":"nova","instance_name":"instance-15c94b8d","image_properties":{},"port_needs":{"644880c1-aacf-42a4-8637-fb4917a6c876":{"physnet":null,"vnic_type":"normal","tunneled":true,"physnet_known":true,"numa_policy":null,"trusted":false}},"host":"cn1","cells":[1],"os-extended-volumes:volumes_attached":[]}},"data":{"own_ports":[],"attached":["644880c1-aacf-42a4-8637-fb4917a6c876"]}}');
INSERT INTO "resources" VALUES('1af754cd40ec4a248503767496717954','0b7d2c18-0259-4141-a8c1-6066887c9d46',3,'bad',NULL,'{"type":"OS::Heat::TestResource","label":"OS::Heat::TestResource","status":"CREATE_FAILED","reason":"the test resource bad failed, as it was told to","file":"/srv/stacks/main.yaml","line":3,"started":1798699956.7959049,"finished":1798699956.8021214,"created_by":1}','{"properties":{"attr_wait_secs":0,"client_name":"","constraint_prop_secs":0,"entity_name":"","fail":true,"update_replace":false,"value":"test_string","wait_secs":0},"data":{"failed":true}}');
INSERT INTO "resources" VALUES('13f3fb9c5180497eb42c44e46a4e986f','cdee785f-b445-4ef8-b6c4-0bbd378494b4',3,'say',NULL,'{"type":"task","label":"@modules/shell","status":"RUN_COMPLETE","summary":"echo ******","file":"/srv/stacks/jobs.yaml","line":4,"started":1798699957.4365125,"finished":1798699957.466234}','{"properties":{"run":"echo ******"},"attributes":{"output":{"result":"******\n","return_code":0}},"data":{"spec":{"run":"echo canary-0f-the-state"},"spec secrets":{"\u0000secret":["canary-0f-the-state"]},"output":{"result":"canary-0f-the-state\n","return_code":0},"output secrets":{"\u0000secret":["canary-0f-the-state"]}}}');
INSERT INTO "resources" VALUES('56888b86fb4e45e8aac6b124e47464df','3d2b98da-f9f8-443e-b73d-a52261cf3df0',2,'slow',NULL,'{"type":"OS::Heat::TestResource","label":"OS::Heat::TestResource","status":"CREATE_IN_PROGRESS","file":"/srv/stacks/cut.yaml","line":3,"started":1798699961.769029,"created_by":1}','{"properties":{"action_wait_secs":{"create":600},"attr_wait_secs":0,"client_name":"","constraint_prop_secs":0,"entity_name":"","fail":false,"update_replace":false,"value":"test_string","wait_secs":0}}');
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
INSERT INTO "stacks" VALUES('0e1bf1e6-d0b2-4619-b881-8ef0aea8a8ad','shop','shop','local','CREATE_COMPLETE','',1798699956.1668186,2,11,'71dd0758f5db1eaef0ec8633c442bc63405f4f8f8ad1069f8282baf1e337714e','["disks"]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{"password":{"\u0000secret":"canary-0f-the-state"},"count":1},"outputs":{"echo":{"\u0000secret":"canary-0f-the-state"},"token":{"\u0000secret":"QlnhRpDSNC2x7BXezOFSsM35V4gEGnN0"},"address":{"\u0000secret":"10.1.0.2"}},"output_errors":{}}',NULL,NULL);
INSERT INTO "stacks" VALUES('0b7d2c18-0259-4141-a8c1-6066887c9d46','broken','broken','local','CREATE_FAILED','bad: the test resource bad failed, as it was told to',1798699956.7774355,1,3,'db0703a37820e48892e9fef20fdef89b98b92dd6067ad408c497be78ee40d1d2','[]','{"resource": "bad", "reason": "the test resource bad failed, as it was told to", "file": "/srv/stacks/main.yaml", "line": 3}','{"description":"","template":"/srv/stacks/main.yaml","parameters":{}}',NULL,NULL);
INSERT INTO "stacks" VALUES('f8790d0e-85b2-4496-8b7d-dc3ca96c1cfa','gone',NULL,'local','DELETE_COMPLETE','',1798699956.83441,2,6,'a8c25bda37c12d99a069fec791073b016c4c6605b9b5a8172793c5e8ee5c97a9','[]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{},"outputs":{},"output_errors":{}}',1,NULL);
INSERT INTO "stacks" VALUES('cdee785f-b445-4ef8-b6c4-0bbd378494b4','jobs','jobs','(manifest)','RUN_COMPLETE','',1798699957.4204433,1,3,'3e39b6ab26ed598035084747b8d575b4ddbc9b16c1632ba84278999f2d15cd25','[]',NULL,'{"template":"/srv/stacks/jobs.yaml","parameters":{"password":{"\u0000secret":"canary-0f-the-state"}}}',NULL,NULL);
INSERT INTO "stacks" VALUES('3d2b98da-f9f8-443e-b73d-a52261cf3df0','cut','cut','local','CREATE_IN_PROGRESS','',1798699961.698817,1,2,'8d87739f595a6f026f98bcea2f8d25c35724e7838432facb379ea4d25f387449','[]',NULL,'{"description":"","template":"/srv/stacks/cut.yaml","parameters":{}}',NULL,NULL);
CREATE INDEX ix_events_stack_seq ON events (stack, seq);
CREATE INDEX ix_messages_lease ON messages (lease);
CREATE INDEX ix_operations_lease ON operations (lease);
CREATE INDEX ix_resources_stack_stamp ON resources (stack, stamp);
CREATE INDEX ix_stacks_name ON stacks (name);
CREATE INDEX ix_local_addresses_port ON local_addresses (port);
CREATE INDEX ix_local_charges_quota ON local_charges (quota);
CREATE INDEX ix_local_links_target ON local_links (target);
CREATE INDEX ix_local_objects_token ON local_objects (token);
CREATE INDEX ix_local_objects_kind ON local_objects (kind);
CREATE INDEX ix_local_objects_name ON local_objects (name);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',41);
COMMIT;
