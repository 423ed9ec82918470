BEGIN TRANSACTION;
CREATE TABLE about (
	"key" VARCHAR NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "about" VALUES('identity','bae99207f7b14cff89e10de1c844be8d');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0004');
CREATE TABLE definitions (
	id VARCHAR NOT NULL, 
	contents TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "definitions" VALUES('fe106b64568cd9621731970e025aaf71470cbc8913f030b81adf3e9d23421a62','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  net:\n    type: OS::Neutron::Net\n    properties:\n      name: &id001\n        get_param: password\n  subnet:\n    type: OS::Neutron::Subnet\n    properties:\n      network:\n        get_resource: net\n      cidr: 10.1.0.0/24\n  port:\n    type: OS::Neutron::Port\n    properties:\n      network:\n        get_resource: net\n  web:\n    type: OS::Nova::Server\n    properties:\n      image: cirros\n      flavor: m1.small\n      user_data:\n        str_replace:\n          template: echo PW\n          params:\n            PW: *id001\n      name: *id001\n      metadata:\n        pw: *id001\n      networks:\n      - port:\n          get_resource: port\n  disks:\n    type: OS::Heat::ResourceGroup\n    properties:\n      count:\n        get_param: count\n      resource_def:\n        type: OS::Cinder::Volume\n        properties:\n          size: 10\n  site:\n    type: inner.yaml\n    properties:\n      given: *id001\n  token:\n    type: OS::Heat::RandomString\n    properties: {}\nparameters:\n  password:\n    type: string\n    hidden: true\n    default: canary-0f-the-state-default\n  count:\n    type: number\n    default: 1\noutputs:\n  echo:\n    value:\n      get_attr:\n      - site\n      - echo\n  token:\n    value:\n      get_attr:\n      - token\n      - value\n  address:\n    value:\n      get_attr:\n      - web\n      - first_address\n","/srv/stacks/inner.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  copy:\n    type: OS::Heat::Value\n    properties:\n      value:\n        get_param: given\nparameters:\n  given:\n    type: string\noutputs:\n  echo:\n    value:\n      get_attr:\n      - copy\n      - value\n"},"environments":[],"parameters":{"password":"canary-0f-the-state"},"secrets":{"password":["canary-0f-the-state","canary-0f-the-state-default"]},"stripped":["/srv/stacks/inner.yaml","/srv/stacks/main.yaml"]}');
INSERT INTO "definitions" VALUES('5ae79cbaf017cee480624123d61ab3ef947f0f4f7fd652db877b5df5f28df043','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  bad:\n    type: OS::Heat::TestResource\n    properties:\n      fail: true\n"},"environments":[],"parameters":{},"secrets":{},"stripped":["/srv/stacks/main.yaml"]}');
INSERT INTO "definitions" VALUES('92afe394515e2c0170ce7a8c10bb155e24b3205dfa5abbeb03def37c31e24f06','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  a:\n    type: OS::Heat::TestResource\n    properties: {}\n"},"environments":[],"parameters":{},"secrets":{},"stripped":["/srv/stacks/main.yaml"]}');
INSERT INTO "definitions" VALUES('fe4ebc93046aa01c09f131fd2ed64d355f808388e379df4df21133919be94291','{"template":"/srv/stacks/jobs.yaml","files":{"/srv/stacks/jobs.yaml":"var:\n  password: canary-0f-the-state\ntasks:\n- id: say\n  uses: ''@modules/shell''\n  spec:\n    run: echo ${{ var.password }}\n"},"environments":[],"parameters":{"var":{},"env":{},"folder":"/srv/stacks"},"secrets":{"":["canary-0f-the-state"]},"stripped":[]}');
INSERT INTO "definitions" VALUES('df9dd30ffb836d5c8375ec00bda889f752a80e19b8ee35a0e543e739c179bb21','{"template":"/srv/stacks/cut.yaml","files":{"/srv/stacks/cut.yaml":"heat_template_version: ''2021-04-16''\nresources:\n  slow:\n    type: OS::Heat::TestResource\n    properties:\n      action_wait_secs:\n        create: 600\n"},"environments":[],"parameters":{},"secrets":{},"stripped":["/srv/stacks/cut.yaml"]}');
CREATE TABLE events (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	time DOUBLE NOT NULL, 
	stack VARCHAR NOT NULL, 
	operation INTEGER NOT NULL, 
	resource TEXT, 
	status VARCHAR NOT NULL, 
	reason TEXT NOT NULL
);
INSERT INTO "events" VALUES(1,1798686748.0423415,'b45f5966-c839-43c5-87d7-414464260304',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(2,1798686748.0577798,'b45f5966-c839-43c5-87d7-414464260304',1,'net','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(3,1798686748.0580454,'b45f5966-c839-43c5-87d7-414464260304',1,'disks','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(4,1798686748.0584285,'b45f5966-c839-43c5-87d7-414464260304',1,'site','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(5,1798686748.0588219,'b45f5966-c839-43c5-87d7-414464260304',1,'token','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(6,1798686748.0591044,'b45f5966-c839-43c5-87d7-414464260304',1,'token','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(7,1798686748.0675855,'b45f5966-c839-43c5-87d7-414464260304',1,'disks/0','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(8,1798686748.0677273,'b45f5966-c839-43c5-87d7-414464260304',1,'site/copy','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(9,1798686748.0678685,'b45f5966-c839-43c5-87d7-414464260304',1,'site/copy','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(10,1798686748.071671,'b45f5966-c839-43c5-87d7-414464260304',1,'site','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(11,1798686748.080662,'b45f5966-c839-43c5-87d7-414464260304',1,'net','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(12,1798686748.0811997,'b45f5966-c839-43c5-87d7-414464260304',1,'subnet','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(13,1798686748.0900848,'b45f5966-c839-43c5-87d7-414464260304',1,'disks/0','CREATE_COMPLETE','10 GB');
INSERT INTO "events" VALUES(14,1798686748.0901704,'b45f5966-c839-43c5-87d7-414464260304',1,'disks','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(15,1798686748.1000025,'b45f5966-c839-43c5-87d7-414464260304',1,'subnet','CREATE_COMPLETE','10.1.0.0/24');
INSERT INTO "events" VALUES(16,1798686748.103298,'b45f5966-c839-43c5-87d7-414464260304',1,'port','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(17,1798686748.12076,'b45f5966-c839-43c5-87d7-414464260304',1,'port','CREATE_COMPLETE','10.1.0.2');
INSERT INTO "events" VALUES(18,1798686748.1214838,'b45f5966-c839-43c5-87d7-414464260304',1,'web','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(19,1798686748.1396055,'b45f5966-c839-43c5-87d7-414464260304',1,'web','CREATE_IN_PROGRESS','placed on cn1 cell 1');
INSERT INTO "events" VALUES(20,1798686748.1419194,'b45f5966-c839-43c5-87d7-414464260304',1,'web','CREATE_COMPLETE','cn1 cell 1');
INSERT INTO "events" VALUES(21,1798686748.1484597,'b45f5966-c839-43c5-87d7-414464260304',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(22,1798686748.1707852,'b45f5966-c839-43c5-87d7-414464260304',2,NULL,'PROTECT_COMPLETE','disks is protected');
INSERT INTO "events" VALUES(23,1798686748.2725482,'c79506a0-2c1c-4bd2-a0ed-ae867adea489',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(24,1798686748.2873468,'c79506a0-2c1c-4bd2-a0ed-ae867adea489',1,'bad','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(25,1798686748.2911599,'c79506a0-2c1c-4bd2-a0ed-ae867adea489',1,'bad','CREATE_FAILED','the test resource bad failed, as it was told to');
INSERT INTO "events" VALUES(26,1798686748.29193,'c79506a0-2c1c-4bd2-a0ed-ae867adea489',1,NULL,'CREATE_FAILED','bad: the test resource bad failed, as it was told to');
INSERT INTO "events" VALUES(27,1798686748.311444,'2a7461cb-e722-4ad4-8aba-978790251f21',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(28,1798686748.3175511,'2a7461cb-e722-4ad4-8aba-978790251f21',1,'a','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(29,1798686748.3244851,'2a7461cb-e722-4ad4-8aba-978790251f21',1,'a','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(30,1798686748.3251052,'2a7461cb-e722-4ad4-8aba-978790251f21',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(31,1798686748.3611803,'2a7461cb-e722-4ad4-8aba-978790251f21',2,NULL,'DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(32,1798686748.374469,'2a7461cb-e722-4ad4-8aba-978790251f21',2,'a','DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(33,1798686748.3824313,'2a7461cb-e722-4ad4-8aba-978790251f21',2,'a','DELETE_COMPLETE','');
INSERT INTO "events" VALUES(34,1798686748.3828194,'2a7461cb-e722-4ad4-8aba-978790251f21',2,NULL,'DELETE_COMPLETE','');
INSERT INTO "events" VALUES(35,1798686748.6628349,'76a6e868-392e-4f29-869e-50812e909b6d',1,NULL,'RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(36,1798686748.6725538,'76a6e868-392e-4f29-869e-50812e909b6d',1,'say','RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(37,1798686748.6844492,'76a6e868-392e-4f29-869e-50812e909b6d',1,'say','RUN_IN_PROGRESS','******');
INSERT INTO "events" VALUES(38,1798686748.6863785,'76a6e868-392e-4f29-869e-50812e909b6d',1,'say','RUN_COMPLETE','');
INSERT INTO "events" VALUES(39,1798686748.691982,'76a6e868-392e-4f29-869e-50812e909b6d',1,NULL,'RUN_COMPLETE','');
INSERT INTO "events" VALUES(40,1798686750.2270534,'d3e7d12c-004d-4157-93d6-e28c311c827a',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(41,1798686750.2569969,'d3e7d12c-004d-4157-93d6-e28c311c827a',1,'slow','CREATE_IN_PROGRESS','');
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
INSERT INTO "local_addresses" VALUES('43ed6541-2665-4f00-a207-ec852ec60cd4','10.1.0.2','28c4c959-bb4a-405f-adac-162987a2d823');
CREATE TABLE local_allocations (
	consumer VARCHAR NOT NULL, 
	provider VARCHAR NOT NULL, 
	resource_class VARCHAR NOT NULL, 
	amount BIGINT NOT NULL, 
	PRIMARY KEY (consumer, provider, resource_class)
);
INSERT INTO "local_allocations" VALUES('foreign','cn1-0','VCPU',2);
INSERT INTO "local_allocations" VALUES('38796117-93db-447c-908e-cb0a516fa95d','cn1','DISK_GB',20);
INSERT INTO "local_allocations" VALUES('38796117-93db-447c-908e-cb0a516fa95d','cn1-1','VCPU',1);
INSERT INTO "local_allocations" VALUES('38796117-93db-447c-908e-cb0a516fa95d','cn1-1','MEMORY_MB',2048);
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
INSERT INTO "local_charges" VALUES('0bb021ff-fd90-462e-9b5e-909b6d563cc5','networks',1);
INSERT INTO "local_charges" VALUES('8a920954-9318-4012-b8f0-62ab0ec4686f','volumes',1);
INSERT INTO "local_charges" VALUES('8a920954-9318-4012-b8f0-62ab0ec4686f','gigabytes',10);
INSERT INTO "local_charges" VALUES('8a920954-9318-4012-b8f0-62ab0ec4686f','volumes___DEFAULT__',1);
INSERT INTO "local_charges" VALUES('8a920954-9318-4012-b8f0-62ab0ec4686f','gigabytes___DEFAULT__',10);
INSERT INTO "local_charges" VALUES('43ed6541-2665-4f00-a207-ec852ec60cd4','subnets',1);
INSERT INTO "local_charges" VALUES('28c4c959-bb4a-405f-adac-162987a2d823','ports',1);
INSERT INTO "local_charges" VALUES('38796117-93db-447c-908e-cb0a516fa95d','instances',1);
INSERT INTO "local_charges" VALUES('38796117-93db-447c-908e-cb0a516fa95d','cores',1);
INSERT INTO "local_charges" VALUES('38796117-93db-447c-908e-cb0a516fa95d','ram',2048);
CREATE TABLE local_claims (
	consumer VARCHAR NOT NULL, 
	claim JSON NOT NULL, 
	PRIMARY KEY (consumer)
);
CREATE TABLE local_ledger_revision (
	token VARCHAR NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "local_ledger_revision" VALUES('16f19e2485fb463faca126a2b965d4bd');
CREATE TABLE local_links (
	holder VARCHAR NOT NULL, 
	target VARCHAR NOT NULL, 
	PRIMARY KEY (holder, target)
);
INSERT INTO "local_links" VALUES('local','default');
INSERT INTO "local_links" VALUES('ced0b41f-c556-54a5-931e-86160c3bb823','2e1967f7-e55b-5663-acda-09a0ed6094f4');
INSERT INTO "local_links" VALUES('dbc7064e-2b08-580c-babd-2e99d4fc7750','2c5516ca-44e3-57bb-8b58-d9fa4d26be8d');
INSERT INTO "local_links" VALUES('43ed6541-2665-4f00-a207-ec852ec60cd4','0bb021ff-fd90-462e-9b5e-909b6d563cc5');
INSERT INTO "local_links" VALUES('28c4c959-bb4a-405f-adac-162987a2d823','38796117-93db-447c-908e-cb0a516fa95d');
INSERT INTO "local_links" VALUES('28c4c959-bb4a-405f-adac-162987a2d823','b6cf9a9c-370f-5dec-b398-ce5dacaf08b0');
INSERT INTO "local_links" VALUES('28c4c959-bb4a-405f-adac-162987a2d823','0bb021ff-fd90-462e-9b5e-909b6d563cc5');
INSERT INTO "local_links" VALUES('28c4c959-bb4a-405f-adac-162987a2d823','43ed6541-2665-4f00-a207-ec852ec60cd4');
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
INSERT INTO "local_objects" VALUES(23,'0bb021ff-fd90-462e-9b5e-909b6d563cc5','network','canary-0f-the-state','c868006755a44694825c6b5dca1d7fd8',0,'{"id": "0bb021ff-fd90-462e-9b5e-909b6d563cc5", "name": "canary-0f-the-state", "status": "ACTIVE", "admin_state_up": true, "shared": false, "router:external": false, "port_security_enabled": true, "mtu": 1500, "tenant_id": "local", "tags": [], "kind": "network"}');
INSERT INTO "local_objects" VALUES(24,'8a920954-9318-4012-b8f0-62ab0ec4686f','volume','shop-disks-0-dbf51291','538af0cbbb5441dca02a5463b777f702',0,'{"id": "8a920954-9318-4012-b8f0-62ab0ec4686f", "name": "shop-disks-0-dbf51291", "attachments": [], "availability_zone": null, "description": null, "encrypted": false, "metadata": {}, "multiattach": false, "snapshot_id": null, "source_volid": null, "size": 10, "kind": "volume", "volume_type": "__DEFAULT__", "bootable": "false", "created_at": "2026-12-31T03:12:28.076069"}');
INSERT INTO "local_objects" VALUES(25,'43ed6541-2665-4f00-a207-ec852ec60cd4','subnet','shop-subnet-8b3ae53b','bf8a63fec735472598a816bdc603fa80',0,'{"id": "43ed6541-2665-4f00-a207-ec852ec60cd4", "name": "shop-subnet-8b3ae53b", "ip_version": 4, "enable_dhcp": true, "dns_nameservers": [], "host_routes": [], "tenant_id": "local", "tags": [], "network_id": "0bb021ff-fd90-462e-9b5e-909b6d563cc5", "cidr": "10.1.0.0/24", "kind": "subnet", "gateway_ip": "10.1.0.1", "allocation_pools": [{"start": "10.1.0.2", "end": "10.1.0.254"}]}');
INSERT INTO "local_objects" VALUES(26,'28c4c959-bb4a-405f-adac-162987a2d823','port','shop-port-0566cd7f','12bd4fb988864972948272f9456a94c6',0,'{"id": "28c4c959-bb4a-405f-adac-162987a2d823", "name": "shop-port-0566cd7f", "admin_state_up": true, "device_id": "38796117-93db-447c-908e-cb0a516fa95d", "device_owner": "compute:nova", "allowed_address_pairs": [], "binding:vnic_type": "normal", "tenant_id": "local", "tags": [], "network_id": "0bb021ff-fd90-462e-9b5e-909b6d563cc5", "kind": "port", "mac_address": "fa:16:3e:28:c4:c9", "port_security_enabled": true, "security_groups": ["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"], "ip_allocation": "immediate", "fixed_ips": [{"subnet_id": "43ed6541-2665-4f00-a207-ec852ec60cd4", "ip_address": "10.1.0.2"}]}');
INSERT INTO "local_objects" VALUES(27,'38796117-93db-447c-908e-cb0a516fa95d','server','canary-0f-the-state','ac1f51379513487eacd763055a38b491',0,'{"id": "38796117-93db-447c-908e-cb0a516fa95d", "name": "canary-0f-the-state", "status": "ACTIVE", "metadata": {"pw": "canary-0f-the-state"}, "tags": [], "security_groups": [], "scheduler_hints": {}, "block_device_mapping_v2": [], "key_name": null, "accessIPv4": "", "accessIPv6": "", "tenant_id": "local", "ports": ["28c4c959-bb4a-405f-adac-162987a2d823"], "volumes": [], "kind": "server", "flavor": {"id": "01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc", "name": "m1.small", "is_public": true, "extra_specs": {}, "tenants": [], "vcpus": 1, "ram": 2048, "disk": 20, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}, "image": {"id": "29cb156d-55cd-5550-9a89-ffe420f370bd"}, "requested_zone": null, "availability_zone": "nova", "instance_name": "instance-38796117", "host": "cn1", "cells": [1]}');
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
	PRIMARY KEY (stack, number)
);
INSERT INTO "operations" VALUES('b45f5966-c839-43c5-87d7-414464260304',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'fe106b64568cd9621731970e025aaf71470cbc8913f030b81adf3e9d23421a62',0,1798686748.0381756,1798686748.148463,9,9,NULL,NULL);
INSERT INTO "operations" VALUES('b45f5966-c839-43c5-87d7-414464260304',2,'protect','PROTECT_COMPLETE','operator@workstation',NULL,NULL,0,1798686748.1697669,1798686748.1707876,0,0,NULL,NULL);
INSERT INTO "operations" VALUES('c79506a0-2c1c-4bd2-a0ed-ae867adea489',1,'create','CREATE_FAILED','operator@workstation',NULL,'5ae79cbaf017cee480624123d61ab3ef947f0f4f7fd652db877b5df5f28df043',0,1798686748.272274,1798686748.2919335,0,1,'{"resource": "bad", "reason": "the test resource bad failed, as it was told to", "file": "/srv/stacks/main.yaml", "line": 3}',NULL);
INSERT INTO "operations" VALUES('2a7461cb-e722-4ad4-8aba-978790251f21',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'92afe394515e2c0170ce7a8c10bb155e24b3205dfa5abbeb03def37c31e24f06',0,1798686748.3084683,1798686748.3251085,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('2a7461cb-e722-4ad4-8aba-978790251f21',2,'delete','DELETE_COMPLETE','operator@workstation',NULL,NULL,0,1798686748.3607872,1798686748.382822,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('76a6e868-392e-4f29-869e-50812e909b6d',1,'run','RUN_COMPLETE','operator@workstation',NULL,'fe4ebc93046aa01c09f131fd2ed64d355f808388e379df4df21133919be94291',0,1798686748.6624954,1798686748.691987,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('d3e7d12c-004d-4157-93d6-e28c311c827a',1,'create','CREATE_IN_PROGRESS','operator@workstation','cbb0928d87ff46888137f5b0dd00f94d','df9dd30ffb836d5c8375ec00bda889f752a80e19b8ee35a0e543e739c179bb21',0,1798686750.225668,NULL,0,1,NULL,NULL);
CREATE TABLE plans (
	id VARCHAR NOT NULL, 
	created DOUBLE NOT NULL, 
	contents TEXT NOT NULL, 
	stack VARCHAR, 
	PRIMARY KEY (id)
);
INSERT INTO "plans" VALUES('597dd74c-2022-4192-9250-b61d766fd1bf',1798686748.2506788,'{"id": "597dd74c-2022-4192-9250-b61d766fd1bf", "stack": "shop", "action": "update", "changes": [{"resource": "net", "type": "OS::Neutron::Net", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "name"}, "diff": [{"property": "name", "before": "******", "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": []}, {"resource": "subnet", "type": "OS::Neutron::Subnet", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": ["net"], "container": false, "deferred": false, "deletion_policy": null, "note": "10.1.0.0/24", "losses": []}, {"resource": "port", "type": "OS::Neutron::Port", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": ["net", "subnet"], "container": false, "deferred": false, "deletion_policy": null, "note": "10.1.0.2", "losses": []}, {"resource": "web", "type": "OS::Nova::Server", "action": "replace", "certain": true, "effects": ["data-loss", "downtime"], "cause": {"kind": "property", "name": "user_data"}, "diff": [{"property": "metadata", "before": {"pw": "******"}, "after": {"pw": "******"}}, {"property": "name", "before": "******", "after": "******"}, {"property": "user_data", "before": "******", "after": "******"}], "requires": ["port"], "container": false, "deferred": false, "deletion_policy": "Delete", "note": "cn1 cell 1 \u2192 cn1 cell 0", "losses": []}, {"resource": "disks", "type": "OS::Heat::ResourceGroup", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "count"}, "diff": [{"property": "count", "before": 1, "after": 2}], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": "1 member", "losses": []}, {"resource": "disks/0", "type": "OS::Cinder::Volume", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "10 GB", "losses": []}, {"resource": "disks/1", "type": "OS::Cinder::Volume", "action": "create", "certain": true, "effects": [], "cause": null, "diff": [{"property": "metadata", "before": null, "after": {}}, {"property": "multiattach", "before": null, "after": false}, {"property": "size", "before": null, "after": 10}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": []}, {"resource": "site", "type": "inner.yaml", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "given"}, "diff": [{"property": "given", "before": "******", "after": "******"}], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": "", "losses": []}, {"resource": "site/copy", "type": "OS::Heat::Value", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "value"}, "diff": [{"property": "value", "before": "******", "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": []}, {"resource": "token", "type": "OS::Heat::RandomString", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "", "losses": []}], "fit": {"verdict": "fits", "reasons": [], "placements": {"web": {"cn1": {"DISK_GB": 20}, "cn1-0": {"VCPU": 1, "MEMORY_MB": 2048}}}, "usage": [{"provider": "cn1", "host": "cn1", "resource_class": "DISK_GB", "capacity": 1000, "before": 20, "peak": 40, "after": 20, "cell": null}, {"provider": "cn1-0", "host": "cn1", "resource_class": "VCPU", "capacity": 8, "before": 2, "peak": 3, "after": 3, "cell": 0}, {"provider": "cn1-0", "host": "cn1", "resource_class": "MEMORY_MB", "capacity": 16384, "before": 0, "peak": 2048, "after": 2048, "cell": 0}, {"provider": "cn1-1", "host": "cn1", "resource_class": "VCPU", "capacity": 8, "before": 1, "peak": 1, "after": 0, "cell": 1}, {"provider": "cn1-1", "host": "cn1", "resource_class": "MEMORY_MB", "capacity": 16384, "before": 2048, "peak": 2048, "after": 0, "cell": 1}], "details": [], "claims": {}, "released": ["38796117-93db-447c-908e-cb0a516fa95d"]}, "warnings": [], "refusals": [], "parameters": [{"property": "password", "before": "******", "after": "******"}, {"property": "count", "before": 1, "after": 2}], "outputs": [{"property": "echo", "before": "******", "after": "******"}, {"property": "address", "before": "******", "after": {"unknown": true}}], "_basis": {"stack_id": "b45f5966-c839-43c5-87d7-414464260304", "revision": 2, "cloud": "local", "definition": {"template": "/srv/stacks/main.yaml", "files": {"/srv/stacks/main.yaml": "heat_template_version: ''2021-04-16''\nresources:\n  net:\n    type: OS::Neutron::Net\n    properties:\n      name: &id001\n        get_param: password\n  subnet:\n    type: OS::Neutron::Subnet\n    properties:\n      network:\n        get_resource: net\n      cidr: 10.1.0.0/24\n  port:\n    type: OS::Neutron::Port\n    properties:\n      network:\n        get_resource: net\n  web:\n    type: OS::Nova::Server\n    properties:\n      image: cirros\n      flavor: m1.small\n      user_data:\n        str_replace:\n          template: echo PW\n          params:\n            PW: *id001\n      name: *id001\n      metadata:\n        pw: *id001\n      networks:\n      - port:\n          get_resource: port\n  disks:\n    type: OS::Heat::ResourceGroup\n    properties:\n      count:\n        get_param: count\n      resource_def:\n        type: OS::Cinder::Volume\n        properties:\n          size: 10\n  site:\n    type: inner.yaml\n    properties:\n      given: *id001\n  token:\n    type: OS::Heat::RandomString\n    properties: {}\nparameters:\n  password:\n    type: string\n    hidden: true\n    default: canary-0f-the-state-default\n  count:\n    type: number\n    default: 1\noutputs:\n  echo:\n    value:\n      get_attr:\n      - site\n      - echo\n  token:\n    value:\n      get_attr:\n      - token\n      - value\n  address:\n    value:\n      get_attr:\n      - web\n      - first_address\n", "/srv/stacks/inner.yaml": "heat_template_version: ''2021-04-16''\nresources:\n  copy:\n    type: OS::Heat::Value\n    properties:\n      value:\n        get_param: given\nparameters:\n  given:\n    type: string\noutputs:\n  echo:\n    value:\n      get_attr:\n      - copy\n      - value\n"}, "environments": [], "parameters": {"password": "canary-0f-the-state-2", "count": 2}, "secrets": {"password": ["canary-0f-the-state", "canary-0f-the-state-2", "canary-0f-the-state-default"]}, "stripped": ["/srv/stacks/inner.yaml", "/srv/stacks/main.yaml"]}, "rehearse": false, "refresh": false, "forced": {}, "adopted": {}, "protects": [], "undoes": null, "signal_url": null, "scaling": null, "heat": null, "observations": {}, "chosen": {"net": "c868006755a44694825c6b5dca1d7fd8", "subnet": "bf8a63fec735472598a816bdc603fa80", "port": "12bd4fb988864972948272f9456a94c6", "web": "ac1f51379513487eacd763055a38b491", "disks": "cdeb211547d4406fb82bfb1dd6b493e9", "disks/0": "538af0cbbb5441dca02a5463b777f702", "site": "5e0009c4d8424850aee700b7a514ccef", "site/copy": "f15b677c2f3748bfb0d13574df271cbe", "token": "501873ceb8494939891b0c52db74637d"}, "doomed": ["ac1f51379513487eacd763055a38b491"], "lost": [], "spared": [], "spots": {"web": {"allocation": {"cn1": {"DISK_GB": 20}, "cn1-0": {"VCPU": 1, "MEMORY_MB": 2048}}, "host": "cn1", "cells": [0], "claim": null}}, "waits_for": {}, "address_sources": {}, "capacity_revision": "16f19e2485fb463faca126a2b965d4bd {}", "dry_run_pending": false, "dry_run_fit": {"verdict": "fits", "reasons": [], "placements": {}, "usage": [], "details": [], "claims": {}, "released": []}, "tasks": null}}','shop');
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
INSERT INTO "resources" VALUES('501873ceb8494939891b0c52db74637d','b45f5966-c839-43c5-87d7-414464260304',2,'token','57f21275-6058-4967-85fd-fb6411e27756','{"type":"OS::Heat::RandomString","label":"OS::Heat::RandomString","position":8,"status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":48,"started":1798686748.0588195,"finished":1798686748.0591025,"created_by":1,"built":true}','{"properties":{"character_classes":[{"class":"lettersdigits","min":1}],"length":32},"attributes":{"value":{"\u0000secret":"jewDaoqffBkrPS1SdbzC8CcGb20senTs"}},"data":{"value":{"\u0000secret":"jewDaoqffBkrPS1SdbzC8CcGb20senTs"}}}');
INSERT INTO "resources" VALUES('f15b677c2f3748bfb0d13574df271cbe','b45f5966-c839-43c5-87d7-414464260304',3,'site/copy','2aaff667-e9c0-4e47-a5d6-0347b649af6b','{"type":"OS::Heat::Value","label":"OS::Heat::Value","parent":"5e0009c4d8424850aee700b7a514ccef","position":7,"status":"CREATE_COMPLETE","file":"/srv/stacks/inner.yaml","line":3,"started":1798686748.0677242,"finished":1798686748.0678666,"created_by":1,"built":true}','{"properties":{"value":{"\u0000secret":"canary-0f-the-state"}},"attributes":{"value":{"\u0000secret":"canary-0f-the-state"}}}');
INSERT INTO "resources" VALUES('5e0009c4d8424850aee700b7a514ccef','b45f5966-c839-43c5-87d7-414464260304',4,'site','07c7345b-3f19-4645-b522-1364ce800298','{"type":"template","label":"inner.yaml","container":true,"position":6,"status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":44,"started":1798686748.058426,"finished":1798686748.0716684,"created_by":1,"built":true}','{"properties":{"given":{"\u0000secret":"canary-0f-the-state"}},"attributes":{"OS::reference":"arn:openstack:heat::local:stacks/shop-site-eac10a03e5a9/07c7345b-3f19-4645-b522-1364ce800298"},"data":{"parameters":{"given":{"\u0000secret":"canary-0f-the-state"}},"stack_name":"shop-site-eac10a03e5a9"}}');
INSERT INTO "resources" VALUES('c868006755a44694825c6b5dca1d7fd8','b45f5966-c839-43c5-87d7-414464260304',4,'net','0bb021ff-fd90-462e-9b5e-909b6d563cc5','{"type":"OS::Neutron::Net","label":"OS::Neutron::Net","status":"CREATE_COMPLETE","file":"/srv/stacks/main.yaml","line":3,"started":1798686748.057775,"finished":1798686748.0806584,"created_by":1,"built":true}','{"properties":{"admin_state_up":true,"name":{"\u0000secret":"canary-0f-the-state"},"shared":false,"value_specs":{}},"attributes":{"admin_state_up":true,"l2_adjacency":null,"mtu":1500,"name":{"\u0000secret":"canary-0f-the-state"},"port_security_enabled":true,"qos_policy_id":null,"segments":null,"status":"ACTIVE","subnets":[],"tenant_id":"local","show":{"id":"0bb021ff-fd90-462e-9b5e-909b6d563cc5","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":[]}}}');
INSERT INTO "resources" VALUES('538af0cbbb5441dca02a5463b777f702','b45f5966-c839-43c5-87d7-414464260304',5,'disks/0','8a920954-9318-4012-b8f0-62ab0ec4686f','{"type":"OS::Cinder::Volume","label":"OS::Cinder::Volume","parent":"cdeb211547d4406fb82bfb1dd6b493e9","position":5,"status":"CREATE_COMPLETE","reason":"10 GB","summary":"10 GB","file":"/srv/stacks/main.yaml","line":41,"started":1798686748.0675824,"finished":1798686748.0900824,"created_by":1,"built":true}','{"properties":{"metadata":{},"multiattach":false,"size":10},"attributes":{"attachments":"[]","attachments_list":[],"availability_zone":"nova","bootable":"false","created_at":"2026-12-31T03:12:28.076069","display_description":null,"display_name":"shop-disks-0-dbf51291","encrypted":"False","metadata":"{}","metadata_values":{},"multiattach":false,"size":"10","snapshot_id":"None","source_volid":"None","status":"available","volume_type":"__DEFAULT__","show":{"id":"8a920954-9318-4012-b8f0-62ab0ec4686f","name":"shop-disks-0-dbf51291","attachments":[],"availability_zone":"nova","description":null,"encrypted":false,"metadata":{},"multiattach":false,"snapshot_id":null,"source_volid":null,"size":10,"kind":"volume","volume_type":"__DEFAULT__","bootable":"false","created_at":"2026-12-31T03:12:28.076069","status":"available"}},"data":{"default_name":"shop-disks-0-dbf51291"}}');
INSERT INTO "resources" VALUES('cdeb211547d4406fb82bfb1dd6b493e9','b45f5966-c839-43c5-87d7-414464260304',5,'disks','e96a86fc-7854-4f21-a9aa-06b926ea4d92','{"type":"OS::Heat::ResourceGroup","label":"OS::Heat::ResourceGroup","container":true,"position":4,"status":"CREATE_COMPLETE","summary":"1 member","file":"/srv/stacks/main.yaml","line":35,"started":1798686748.0580428,"finished":1798686748.0901685,"created_by":1,"built":true}','{"properties":{"count":1,"index_var":"%index%","removal_policies":[],"removal_policies_mode":"append","resource_def":{"properties":{"size":10},"type":"OS::Cinder::Volume"}},"attributes":{"OS::reference":"e96a86fc-7854-4f21-a9aa-06b926ea4d92"},"data":{"removed":[],"stack_name":"shop-disks-3c39441de1a5"}}');
INSERT INTO "resources" VALUES('bf8a63fec735472598a816bdc603fa80','b45f5966-c839-43c5-87d7-414464260304',5,'subnet','43ed6541-2665-4f00-a207-ec852ec60cd4','{"type":"OS::Neutron::Subnet","label":"OS::Neutron::Subnet","position":1,"status":"CREATE_COMPLETE","reason":"10.1.0.0/24","summary":"10.1.0.0/24","file":"/srv/stacks/main.yaml","line":8,"requires":["net"],"started":1798686748.0811975,"finished":1798686748.0999997,"created_by":1,"built":true}','{"properties":{"cidr":"10.1.0.0/24","dns_nameservers":[],"enable_dhcp":true,"ip_version":4,"network":"0bb021ff-fd90-462e-9b5e-909b6d563cc5","value_specs":{}},"attributes":{"allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}],"cidr":"10.1.0.0/24","dns_nameservers":[],"enable_dhcp":true,"gateway_ip":"10.1.0.1","host_routes":[],"ip_version":4,"name":"shop-subnet-8b3ae53b","network_id":"0bb021ff-fd90-462e-9b5e-909b6d563cc5","tenant_id":"local","show":{"id":"43ed6541-2665-4f00-a207-ec852ec60cd4","name":"shop-subnet-8b3ae53b","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"0bb021ff-fd90-462e-9b5e-909b6d563cc5","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}},"data":{"default_name":"shop-subnet-8b3ae53b"}}');
INSERT INTO "resources" VALUES('12bd4fb988864972948272f9456a94c6','b45f5966-c839-43c5-87d7-414464260304',6,'port','28c4c959-bb4a-405f-adac-162987a2d823','{"type":"OS::Neutron::Port","label":"OS::Neutron::Port","position":2,"status":"CREATE_COMPLETE","reason":"10.1.0.2","summary":"10.1.0.2","file":"/srv/stacks/main.yaml","line":14,"requires":["net","subnet"],"started":1798686748.1032956,"finished":1798686748.120757,"created_by":1,"built":true}','{"properties":{"admin_state_up":true,"binding:vnic_type":"normal","device_id":"","device_owner":"","network":"0bb021ff-fd90-462e-9b5e-909b6d563cc5","no_fixed_ips":false,"replacement_policy":"AUTO","value_specs":{}},"attributes":{"admin_state_up":true,"allowed_address_pairs":[],"device_id":"","device_owner":"","dns_assignment":null,"fixed_ips":[{"subnet_id":"43ed6541-2665-4f00-a207-ec852ec60cd4","ip_address":"10.1.0.2"}],"mac_address":"fa:16:3e:28:c4:c9","name":"shop-port-0566cd7f","network":{"id":"0bb021ff-fd90-462e-9b5e-909b6d563cc5","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["43ed6541-2665-4f00-a207-ec852ec60cd4"]},"network_id":"0bb021ff-fd90-462e-9b5e-909b6d563cc5","port_security_enabled":true,"propagate_uplink_status":null,"qos_policy_id":null,"security_groups":["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"],"status":"DOWN","subnets":[{"id":"43ed6541-2665-4f00-a207-ec852ec60cd4","name":"shop-subnet-8b3ae53b","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"0bb021ff-fd90-462e-9b5e-909b6d563cc5","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"tenant_id":"local","show":{"id":"28c4c959-bb4a-405f-adac-162987a2d823","name":"shop-port-0566cd7f","admin_state_up":true,"device_id":"","device_owner":"","allowed_address_pairs":[],"binding:vnic_type":"normal","tenant_id":"local","tags":[],"network_id":"0bb021ff-fd90-462e-9b5e-909b6d563cc5","kind":"port","mac_address":"fa:16:3e:28:c4:c9","port_security_enabled":true,"security_groups":["b6cf9a9c-370f-5dec-b398-ce5dacaf08b0"],"ip_allocation":"immediate","fixed_ips":[{"subnet_id":"43ed6541-2665-4f00-a207-ec852ec60cd4","ip_address":"10.1.0.2"}],"status":"DOWN"}},"data":{"default_name":"shop-port-0566cd7f"}}');
INSERT INTO "resources" VALUES('ac1f51379513487eacd763055a38b491','b45f5966-c839-43c5-87d7-414464260304',7,'web','38796117-93db-447c-908e-cb0a516fa95d','{"type":"OS::Nova::Server","label":"OS::Nova::Server","position":3,"status":"CREATE_COMPLETE","reason":"cn1 cell 1","summary":"cn1 cell 1","file":"/srv/stacks/main.yaml","line":19,"requires":["port"],"started":1798686748.1214817,"finished":1798686748.1419165,"created_by":1,"built":true}','{"properties":{"deployment_swift_data":{},"flavor":"m1.small","flavor_update_policy":"RESIZE","image":"cirros","image_update_policy":"REBUILD","metadata":{"pw":{"\u0000secret":"canary-0f-the-state"}},"name":{"\u0000secret":"canary-0f-the-state"},"networks":[{"port":"28c4c959-bb4a-405f-adac-162987a2d823"}],"personality":{},"security_groups":[],"software_config_transport":"POLL_SERVER_CFN","user_data":{"\u0000secret":"echo canary-0f-the-state"},"user_data_format":"HEAT_CFNTOOLS","user_data_update_policy":"REPLACE"},"attributes":{"accessIPv4":"","accessIPv6":"","addresses":{"\u0000secret":{"canary-0f-the-state":[{"addr":"10.1.0.2","version":4,"OS-EXT-IPS-MAC:mac_addr":"fa:16:3e:28:c4:c9","OS-EXT-IPS:type":"fixed","port":"28c4c959-bb4a-405f-adac-162987a2d823","subnets":[{"id":"43ed6541-2665-4f00-a207-ec852ec60cd4","name":"shop-subnet-8b3ae53b","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"0bb021ff-fd90-462e-9b5e-909b6d563cc5","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"network":{"id":"0bb021ff-fd90-462e-9b5e-909b6d563cc5","name":"canary-0f-the-state","status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["43ed6541-2665-4f00-a207-ec852ec60cd4"]}}],"0bb021ff-fd90-462e-9b5e-909b6d563cc5":[{"addr":"10.1.0.2","version":4,"OS-EXT-IPS-MAC:mac_addr":"fa:16:3e:28:c4:c9","OS-EXT-IPS:type":"fixed","port":"28c4c959-bb4a-405f-adac-162987a2d823","subnets":[{"id":"43ed6541-2665-4f00-a207-ec852ec60cd4","name":"shop-subnet-8b3ae53b","ip_version":4,"enable_dhcp":true,"dns_nameservers":[],"host_routes":[],"tenant_id":"local","tags":[],"network_id":"0bb021ff-fd90-462e-9b5e-909b6d563cc5","cidr":"10.1.0.0/24","kind":"subnet","gateway_ip":"10.1.0.1","allocation_pools":[{"start":"10.1.0.2","end":"10.1.0.254"}]}],"network":{"id":"0bb021ff-fd90-462e-9b5e-909b6d563cc5","name":"canary-0f-the-state","status":"ACTIVE","admin_state_up":true,"shared":false,"router:external":false,"port_security_enabled":true,"mtu":1500,"tenant_id":"local","tags":[],"kind":"network","subnets":["43ed6541-2665-4f00-a207-ec852ec60cd4"]}}]}},"console_urls":{},"first_address":"10.1.0.2","instance_name":"instance-38796117","name":{"\u0000secret":"canary-0f-the-state"},"networks":{"\u0000secret":{"canary-0f-the-state":["10.1.0.2"],"0bb021ff-fd90-462e-9b5e-909b6d563cc5":["10.1.0.2"]}},"os_collect_config":{},"tags":[],"show":{"id":"38796117-93db-447c-908e-cb0a516fa95d","name":{"\u0000secret":"canary-0f-the-state"},"status":"ACTIVE","metadata":{"pw":{"\u0000secret":"canary-0f-the-state"}},"tags":[],"security_groups":[],"scheduler_hints":{},"block_device_mapping_v2":[],"key_name":null,"accessIPv4":"","accessIPv6":"","tenant_id":"local","ports":["28c4c959-bb4a-405f-adac-162987a2d823"],"volumes":[],"kind":"server","flavor":{"id":"01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc","name":"m1.small","is_public":true,"extra_specs":{},"tenants":[],"vcpus":1,"ram":2048,"disk":20,"ephemeral":0,"swap":0,"kind":"flavor","declared":true},"image":{"id":"29cb156d-55cd-5550-9a89-ffe420f370bd"},"requested_zone":null,"availability_zone":"nova","instance_name":"instance-38796117","host":"cn1","cells":[1],"os-extended-volumes:volumes_attached":[]}},"data":{"own_ports":[],"attached":["28c4c959-bb4a-405f-adac-162987a2d823"]}}');
INSERT INTO "resources" VALUES('75ee502bacb5436581411a9bdcf1046a','c79506a0-2c1c-4bd2-a0ed-ae867adea489',3,'bad',NULL,'{"type":"OS::Heat::TestResource","label":"OS::Heat::TestResource","status":"CREATE_FAILED","reason":"the test resource bad failed, as it was told to","file":"/srv/stacks/main.yaml","line":3,"started":1798686748.2873375,"finished":1798686748.291155,"created_by":1}','{"properties":{"attr_wait_secs":0,"client_name":"","constraint_prop_secs":0,"entity_name":"","fail":true,"update_replace":false,"value":"test_string","wait_secs":0},"data":{"failed":true}}');
INSERT INTO "resources" VALUES('ae3781c0295e474d98c67c3961f915ad','76a6e868-392e-4f29-869e-50812e909b6d',3,'say',NULL,'{"type":"task","label":"@modules/shell","status":"RUN_COMPLETE","summary":"echo ******","file":"/srv/stacks/jobs.yaml","line":4,"started":1798686748.6725483,"finished":1798686748.686374}','{"properties":{"run":"echo ******"},"attributes":{"output":{"result":"******\n","return_code":0}},"data":{"spec":{"run":"echo canary-0f-the-state"},"spec secrets":{"\u0000secret":["canary-0f-the-state"]},"output":{"result":"canary-0f-the-state\n","return_code":0},"output secrets":{"\u0000secret":["canary-0f-the-state"]}}}');
INSERT INTO "resources" VALUES('33222b692cfc433db95452323525ccfb','d3e7d12c-004d-4157-93d6-e28c311c827a',2,'slow',NULL,'{"type":"OS::Heat::TestResource","label":"OS::Heat::TestResource","status":"CREATE_IN_PROGRESS","file":"/srv/stacks/cut.yaml","line":3,"started":1798686750.2569895,"created_by":1}','{"properties":{"action_wait_secs":{"create":600},"attr_wait_secs":0,"client_name":"","constraint_prop_secs":0,"entity_name":"","fail":false,"update_replace":false,"value":"test_string","wait_secs":0}}');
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
INSERT INTO "stacks" VALUES('b45f5966-c839-43c5-87d7-414464260304','shop','shop','local','CREATE_COMPLETE','',1798686748.0381756,2,8,'fe106b64568cd9621731970e025aaf71470cbc8913f030b81adf3e9d23421a62','["disks"]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{"password":{"\u0000secret":"canary-0f-the-state"},"count":1},"outputs":{"echo":{"\u0000secret":"canary-0f-the-state"},"token":{"\u0000secret":"jewDaoqffBkrPS1SdbzC8CcGb20senTs"},"address":{"\u0000secret":"10.1.0.2"}},"output_errors":{}}',NULL,NULL);
INSERT INTO "stacks" VALUES('c79506a0-2c1c-4bd2-a0ed-ae867adea489','broken','broken','local','CREATE_FAILED','bad: the test resource bad failed, as it was told to',1798686748.272274,1,3,'5ae79cbaf017cee480624123d61ab3ef947f0f4f7fd652db877b5df5f28df043','[]','{"resource": "bad", "reason": "the test resource bad failed, as it was told to", "file": "/srv/stacks/main.yaml", "line": 3}','{"description":"","template":"/srv/stacks/main.yaml","parameters":{}}',NULL,NULL);
INSERT INTO "stacks" VALUES('2a7461cb-e722-4ad4-8aba-978790251f21','gone',NULL,'local','DELETE_COMPLETE','',1798686748.3084683,2,6,'92afe394515e2c0170ce7a8c10bb155e24b3205dfa5abbeb03def37c31e24f06','[]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{},"outputs":{},"output_errors":{}}',1,NULL);
INSERT INTO "stacks" VALUES('76a6e868-392e-4f29-869e-50812e909b6d','jobs','jobs','(manifest)','RUN_COMPLETE','',1798686748.6624954,1,3,'fe4ebc93046aa01c09f131fd2ed64d355f808388e379df4df21133919be94291','[]',NULL,'{"template":"/srv/stacks/jobs.yaml","parameters":{"password":{"\u0000secret":"canary-0f-the-state"}}}',NULL,NULL);
INSERT INTO "stacks" VALUES('d3e7d12c-004d-4157-93d6-e28c311c827a','cut','cut','local','CREATE_IN_PROGRESS','',1798686750.225668,1,2,'df9dd30ffb836d5c8375ec00bda889f752a80e19b8ee35a0e543e739c179bb21','[]',NULL,'{"description":"","template":"/srv/stacks/cut.yaml","parameters":{}}',NULL,NULL);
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
