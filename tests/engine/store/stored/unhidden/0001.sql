BEGIN TRANSACTION;
CREATE TABLE about (
	"key" VARCHAR NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "about" VALUES('identity','f87dc604cf6547e09566830194be4fd3');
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
INSERT INTO "definitions" VALUES('abfdfb5a54db1f4193ed52c8211cd10e97431db4cb94dfe16aaba8df88bf38ea','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: 2018-08-31\nparameters:\n  password: {type: string, hidden: true}\n  colour: {type: string, default: blue}\nresources:\n  key: {type: OS::Nova::KeyPair, properties: {name: {get_param: password}}}\n  disk: {type: OS::Cinder::Volume, properties: {size: 1, name: {get_param: password}}}\n  site: {type: inner.yaml, properties: {token: kanary-spelled}}\noutputs:\n  url: {value: {list_join: ['''', [''db://'', {get_param: password}]]}}\n  colour: {value: {get_param: colour}}\n","/srv/stacks/inner.yaml":"heat_template_version: 2018-08-31\nparameters:\n  token: {type: string, hidden: true}\n  word: {type: string, default: plain}\nresources:\n  copy: {type: OS::Heat::Value, properties: {value: {get_param: word}}}\n"},"environments":[],"parameters":{"password":"kanary-unhidden"}}');
INSERT INTO "definitions" VALUES('e42b8a73a2c39b662e76759dc6ad22ffdb4ebb0f4e6365de8b5da742f3ff327a','{"template":"/srv/stacks/shown.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: 2018-08-31\nparameters:\n  password: {type: string, hidden: true}\n  colour: {type: string, default: blue}\nresources:\n  key: {type: OS::Nova::KeyPair, properties: {name: {get_param: password}}}\n  disk: {type: OS::Cinder::Volume, properties: {size: 1, name: {get_param: password}}}\n  site: {type: inner.yaml, properties: {token: kanary-spelled}}\noutputs:\n  url: {value: {list_join: ['''', [''db://'', {get_param: password}]]}}\n  colour: {value: {get_param: colour}}\n","/srv/stacks/inner.yaml":"heat_template_version: 2018-08-31\nparameters:\n  token: {type: string, hidden: true}\n  word: {type: string, default: plain}\nresources:\n  copy: {type: OS::Heat::Value, properties: {value: {get_param: word}}}\n","/srv/stacks/shown.yaml":"heat_template_version: 2018-08-31\nparameters:\n  password: {type: string}\n  colour: {type: string, default: blue}\nresources:\n  key: {type: OS::Nova::KeyPair, properties: {name: {get_param: password}}}\n  disk: {type: OS::Cinder::Volume, properties: {size: 1, name: {get_param: password}}}\n  site: {type: inner.yaml, properties: {token: kanary-spelled}}\noutputs:\n  url: {value: {list_join: ['''', [''db://'', {get_param: password}]]}}\n  colour: {value: {get_param: colour}}\n"},"environments":[],"parameters":{"password":"kanary-unhidden"}}');
INSERT INTO "definitions" VALUES('d75b3a896d7eb58bef9e9c679558821609cfec275c8aa13182532db3abc33623','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: 2018-08-31\nparameters:\n  password: {type: string, hidden: true}\n  colour: {type: string, default: blue}\nresources:\n  key: {type: OS::Nova::KeyPair, properties: {name: {get_param: password}}}\n  disk: {type: OS::Cinder::Volume, properties: {size: 1, name: {get_param: password}}}\n  site: {type: inner.yaml, properties: {token: kanary-spelled}}\noutputs:\n  url: {value: {list_join: ['''', [''db://'', {get_param: password}]]}}\n  colour: {value: {get_param: colour}}\n","/srv/stacks/inner.yaml":"heat_template_version: 2018-08-31\nparameters:\n  token: {type: string, hidden: true}\n  word: {type: string, default: plain}\nresources:\n  copy: {type: OS::Heat::Value, properties: {value: {get_param: word}}}\n"},"environments":[],"parameters":{"password":"kanary-renamed"}}');
INSERT INTO "definitions" VALUES('97a65d7cf21818efd7bf2e31539aecd7d79a8f742b14ab022af34e312fc67410','{"template":"/srv/stacks/renamed.yaml","files":{"/srv/stacks/renamed.yaml":"heat_template_version: 2018-08-31\nparameters:\n  phrase: {type: string}\n  colour: {type: string, default: blue}\nresources:\n  key: {type: OS::Nova::KeyPair, properties: {name: {get_param: phrase}}}\n  disk: {type: OS::Cinder::Volume, properties: {size: 1, name: {get_param: phrase}}}\n  site: {type: inner.yaml, properties: {token: kanary-spelled}}\noutputs:\n  url: {value: {list_join: ['''', [''db://'', {get_param: phrase}]]}}\n  colour: {value: {get_param: colour}}\n","/srv/stacks/inner.yaml":"heat_template_version: 2018-08-31\nparameters:\n  token: {type: string, hidden: true}\n  word: {type: string, default: plain}\nresources:\n  copy: {type: OS::Heat::Value, properties: {value: {get_param: word}}}\n"},"environments":[],"parameters":{"phrase":"kanary-renamed"}}');
INSERT INTO "definitions" VALUES('91b3399fe86db5829ef137f07b274465a38c3e3b1d7f213c5904fa79751f9b66','{"template":"/srv/stacks/jobs.yaml","files":{"/srv/stacks/jobs.yaml":"var: {pwd: kanary-variable}\ntasks:\n  - {id: say, uses: \"@modules/shell\", spec: {run: \"echo it is ${{ var.pwd }}\"}}\n  - {id: pass_on, uses: \"@modules/stack\", spec: {name: passed, template: inner.yaml, parameters: {token: x, word: \"${{ var.pwd }}\"}}}\n"},"environments":[],"parameters":{"var":{},"env":{},"folder":"/srv/stacks"}}');
INSERT INTO "definitions" VALUES('bf18e0ba391af08618a49eb87f0afac13cb5be9506937577e5aa63918091c0bf','{"template":"/srv/stacks/inner.yaml","files":{"/srv/stacks/inner.yaml":"heat_template_version: 2018-08-31\nparameters:\n  token: {type: string, hidden: true}\n  word: {type: string, default: plain}\nresources:\n  copy: {type: OS::Heat::Value, properties: {value: {get_param: word}}}\n"},"environments":[],"parameters":{"token":"x","word":"kanary-variable"}}');
CREATE TABLE events (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	time DOUBLE NOT NULL, 
	stack VARCHAR NOT NULL, 
	operation INTEGER NOT NULL, 
	resource TEXT, 
	status VARCHAR NOT NULL, 
	reason TEXT NOT NULL
);
INSERT INTO "events" VALUES(1,1.79856226791689157483e+09,'084092ae-644c-4191-b973-6a520a381432',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(2,1.79856226792851400372e+09,'084092ae-644c-4191-b973-6a520a381432',1,'key','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(3,1.79856226792882704741e+09,'084092ae-644c-4191-b973-6a520a381432',1,'disk','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(4,1.79856226792894673344e+09,'084092ae-644c-4191-b973-6a520a381432',1,'site','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(5,1.7985622679421570301e+09,'084092ae-644c-4191-b973-6a520a381432',1,'site/copy','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(6,1.79856226794224905969e+09,'084092ae-644c-4191-b973-6a520a381432',1,'site/copy','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(7,1.79856226795414590831e+09,'084092ae-644c-4191-b973-6a520a381432',1,'site','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(8,1.79856226796279048915e+09,'084092ae-644c-4191-b973-6a520a381432',1,'disk','CREATE_COMPLETE','1 GB');
INSERT INTO "events" VALUES(9,1.7985622682819490432e+09,'084092ae-644c-4191-b973-6a520a381432',1,'key','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(10,1.79856226828268289568e+09,'084092ae-644c-4191-b973-6a520a381432',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(11,1.79856227042405843741e+09,'084092ae-644c-4191-b973-6a520a381432',2,NULL,'UPDATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(12,1.79856227046721911435e+09,'084092ae-644c-4191-b973-6a520a381432',2,NULL,'UPDATE_COMPLETE','');
INSERT INTO "events" VALUES(13,1.79856227215259194371e+09,'0e7cef6d-96f7-46f9-81aa-29a606dad68f',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(14,1.79856227216575837142e+09,'0e7cef6d-96f7-46f9-81aa-29a606dad68f',1,'key','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(15,1.79856227216608476632e+09,'0e7cef6d-96f7-46f9-81aa-29a606dad68f',1,'disk','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(16,1.7985622721662204266e+09,'0e7cef6d-96f7-46f9-81aa-29a606dad68f',1,'site','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(17,1.79856227217768836019e+09,'0e7cef6d-96f7-46f9-81aa-29a606dad68f',1,'site/copy','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(18,1.79856227217783880235e+09,'0e7cef6d-96f7-46f9-81aa-29a606dad68f',1,'site/copy','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(19,1.79856227218372845648e+09,'0e7cef6d-96f7-46f9-81aa-29a606dad68f',1,'site','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(20,1.79856227230735158922e+09,'0e7cef6d-96f7-46f9-81aa-29a606dad68f',1,'disk','CREATE_COMPLETE','1 GB');
INSERT INTO "events" VALUES(21,1.79856227242808055883e+09,'0e7cef6d-96f7-46f9-81aa-29a606dad68f',1,'key','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(22,1.79856227243086624141e+09,'0e7cef6d-96f7-46f9-81aa-29a606dad68f',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(23,1.79856227370973134043e+09,'0e7cef6d-96f7-46f9-81aa-29a606dad68f',2,NULL,'UPDATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(24,1.798562273738663435e+09,'0e7cef6d-96f7-46f9-81aa-29a606dad68f',2,NULL,'UPDATE_COMPLETE','');
INSERT INTO "events" VALUES(25,1.79856227484381341929e+09,'17b14001-6096-40b4-bcdd-22ecbd412fa5',1,NULL,'RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(26,1.79856227486511158946e+09,'17b14001-6096-40b4-bcdd-22ecbd412fa5',1,'say','RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(27,1.79856227488966703416e+09,'17b14001-6096-40b4-bcdd-22ecbd412fa5',1,'say','RUN_IN_PROGRESS','it is kanary-variable');
INSERT INTO "events" VALUES(28,1.79856227488993120197e+09,'17b14001-6096-40b4-bcdd-22ecbd412fa5',1,'say','RUN_COMPLETE','');
INSERT INTO "events" VALUES(29,1.79856227489177060126e+09,'17b14001-6096-40b4-bcdd-22ecbd412fa5',1,'pass_on','RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(30,1.79856227501716017724e+09,'34981909-e2c1-45f5-a6f4-550a68d6857b',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(31,1.79856227502317595479e+09,'34981909-e2c1-45f5-a6f4-550a68d6857b',1,'copy','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(32,1.79856227502326679228e+09,'34981909-e2c1-45f5-a6f4-550a68d6857b',1,'copy','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(33,1.79856227502384710312e+09,'34981909-e2c1-45f5-a6f4-550a68d6857b',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(34,1.79856227502864146235e+09,'17b14001-6096-40b4-bcdd-22ecbd412fa5',1,'pass_on','RUN_IN_PROGRESS','stack ''passed'': create, 1 to change');
INSERT INTO "events" VALUES(35,1.7985622750359334946e+09,'17b14001-6096-40b4-bcdd-22ecbd412fa5',1,'pass_on','RUN_COMPLETE','');
INSERT INTO "events" VALUES(36,1.79856227503648877143e+09,'17b14001-6096-40b4-bcdd-22ecbd412fa5',1,NULL,'RUN_COMPLETE','');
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
CREATE TABLE local_allocations (
	consumer VARCHAR NOT NULL, 
	provider VARCHAR NOT NULL, 
	resource_class VARCHAR NOT NULL, 
	amount BIGINT NOT NULL, 
	PRIMARY KEY (consumer, provider, resource_class)
);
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
INSERT INTO "local_charges" VALUES('73107265-95fe-4bdd-924b-16aad539c58e','volumes',1);
INSERT INTO "local_charges" VALUES('73107265-95fe-4bdd-924b-16aad539c58e','gigabytes',1);
INSERT INTO "local_charges" VALUES('c8e96aec-5ff5-5c6a-8e84-03dc909120a4','key_pairs',1);
INSERT INTO "local_charges" VALUES('c1deb202-8474-422d-a59a-ad180d1053e8','volumes',1);
INSERT INTO "local_charges" VALUES('c1deb202-8474-422d-a59a-ad180d1053e8','gigabytes',1);
INSERT INTO "local_charges" VALUES('2964496b-24fc-57d9-987a-27f147aab322','key_pairs',1);
CREATE TABLE local_ledger_revision (
	token VARCHAR NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "local_ledger_revision" VALUES('4260cfaff0e548748c53e4be0146073a');
CREATE TABLE local_links (
	holder VARCHAR NOT NULL, 
	target VARCHAR NOT NULL, 
	PRIMARY KEY (holder, target)
);
INSERT INTO "local_links" VALUES('local','default');
INSERT INTO "local_links" VALUES('ced0b41f-c556-54a5-931e-86160c3bb823','2e1967f7-e55b-5663-acda-09a0ed6094f4');
INSERT INTO "local_links" VALUES('dbc7064e-2b08-580c-babd-2e99d4fc7750','2c5516ca-44e3-57bb-8b58-d9fa4d26be8d');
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
INSERT INTO "local_objects" VALUES(2,'15d16598-f302-5ce8-8d3a-7d99e574a290','flavor','m1.tiny',NULL,1,'{"id": "15d16598-f302-5ce8-8d3a-7d99e574a290", "name": "m1.tiny", "is_public": true, "extra_specs": {}, "tenants": [], "vcpus": 1, "ram": 512, "disk": 1, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}');
INSERT INTO "local_objects" VALUES(3,'01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc','flavor','m1.small',NULL,1,'{"id": "01207ab9-0c77-5a8f-9c9b-76ee7dccb6fc", "name": "m1.small", "is_public": true, "extra_specs": {}, "tenants": [], "vcpus": 1, "ram": 2048, "disk": 20, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}');
INSERT INTO "local_objects" VALUES(4,'076c6992-abdd-512b-8584-8a2156fe8a3e','flavor','m1.medium',NULL,1,'{"id": "076c6992-abdd-512b-8584-8a2156fe8a3e", "name": "m1.medium", "is_public": true, "extra_specs": {}, "tenants": [], "vcpus": 2, "ram": 4096, "disk": 40, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}');
INSERT INTO "local_objects" VALUES(5,'77afdb15-e799-5518-8db3-fa5aa4a01573','flavor','m1.large',NULL,1,'{"id": "77afdb15-e799-5518-8db3-fa5aa4a01573", "name": "m1.large", "is_public": true, "extra_specs": {}, "tenants": [], "vcpus": 4, "ram": 8192, "disk": 80, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}');
INSERT INTO "local_objects" VALUES(6,'34128b69-5efe-5b02-8e5d-3322cf2818c1','flavor','m1.xlarge',NULL,1,'{"id": "34128b69-5efe-5b02-8e5d-3322cf2818c1", "name": "m1.xlarge", "is_public": true, "extra_specs": {}, "tenants": [], "vcpus": 8, "ram": 16384, "disk": 160, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}');
INSERT INTO "local_objects" VALUES(7,'0309b0eb-43a2-586b-a99a-543b265b5d7b','flavor','c2.pinned',NULL,1,'{"id": "0309b0eb-43a2-586b-a99a-543b265b5d7b", "name": "c2.pinned", "is_public": true, "extra_specs": {"hw:cpu_policy": "dedicated"}, "tenants": [], "vcpus": 2, "ram": 4096, "disk": 20, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}');
INSERT INTO "local_objects" VALUES(8,'e91b148b-c494-52cd-ba07-3d871e8acc2e','flavor','c4.pinned',NULL,1,'{"id": "e91b148b-c494-52cd-ba07-3d871e8acc2e", "name": "c4.pinned", "is_public": true, "extra_specs": {"hw:cpu_policy": "dedicated"}, "tenants": [], "vcpus": 4, "ram": 8192, "disk": 40, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}');
INSERT INTO "local_objects" VALUES(9,'3fcbb12a-97c6-51ba-b232-7e9fc8bb2d75','flavor','c8.pinned',NULL,1,'{"id": "3fcbb12a-97c6-51ba-b232-7e9fc8bb2d75", "name": "c8.pinned", "is_public": true, "extra_specs": {"hw:cpu_policy": "dedicated"}, "tenants": [], "vcpus": 8, "ram": 16384, "disk": 80, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}');
INSERT INTO "local_objects" VALUES(10,'476682fb-9b7a-5d3e-ad41-2cabb8def7b6','flavor','c16.pinned-2cell',NULL,1,'{"id": "476682fb-9b7a-5d3e-ad41-2cabb8def7b6", "name": "c16.pinned-2cell", "is_public": true, "extra_specs": {"hw:cpu_policy": "dedicated", "hw:numa_nodes": "2"}, "tenants": [], "vcpus": 16, "ram": 32768, "disk": 80, "ephemeral": 0, "swap": 0, "kind": "flavor", "declared": true}');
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
INSERT INTO "local_objects" VALUES(23,'73107265-95fe-4bdd-924b-16aad539c58e','volume','kanary-unhidden','032376c5cccc4c92b0b79b3725009870',0,'{"id": "73107265-95fe-4bdd-924b-16aad539c58e", "name": "kanary-unhidden", "attachments": [], "availability_zone": null, "description": null, "encrypted": false, "metadata": {}, "multiattach": false, "snapshot_id": null, "source_volid": null, "volume_type": "__DEFAULT__", "size": 1, "kind": "volume", "bootable": "false", "created_at": "2026-12-29T16:37:47.955651"}');
INSERT INTO "local_objects" VALUES(24,'c8e96aec-5ff5-5c6a-8e84-03dc909120a4','keypair','kanary-unhidden','41755a676b5845acbe33a292f8971eec',0,'{"id": "c8e96aec-5ff5-5c6a-8e84-03dc909120a4", "name": "kanary-unhidden", "public_key": "ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQDU7J+XGctUshiqdp41/gPmCv5UjZ/UyaH/KMFLzaU85fvMVpEnCf1kX9bgEOCOFHkSeoRElDgvXlWd6bIqJ+MdAGNc98K41R9J4m00nqpxyu2DyOqQeRMtAyWRVkVjX213Gj4Gpb+GrweLBbrydrCYwfsLUXWLennCDIaL3mTQo4sRUzVHTBrlPRT9Dwjc0sy4yQvSvk0PIY0xVmlcLSlgBoqHxP7LdvyVMdwARqr7iX6TG1clt/yUKMGzvcF1U3WYcz7JeQ13DiW8fV74uxMv3ts8BN1zndgkkk34phw/yDrGl0UgoExXi+uIMtbAtcpC3mEowzuycguuwfv4PY0v", "kind": "keypair"}');
INSERT INTO "local_objects" VALUES(25,'c1deb202-8474-422d-a59a-ad180d1053e8','volume','kanary-renamed','516ff083fd7b4fb0af5f438fb64754f6',0,'{"id": "c1deb202-8474-422d-a59a-ad180d1053e8", "name": "kanary-renamed", "attachments": [], "availability_zone": null, "description": null, "encrypted": false, "metadata": {}, "multiattach": false, "snapshot_id": null, "source_volid": null, "volume_type": "__DEFAULT__", "size": 1, "kind": "volume", "bootable": "false", "created_at": "2026-12-29T16:37:52.190023"}');
INSERT INTO "local_objects" VALUES(26,'2964496b-24fc-57d9-987a-27f147aab322','keypair','kanary-renamed','e14e62793dea494f91b02cfd84d76486',0,'{"id": "2964496b-24fc-57d9-987a-27f147aab322", "name": "kanary-renamed", "public_key": "ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQDducRG3BpKMC1DrLzEacidzulnUptmeAQg+ZWxUQzgSi5XkdMTVY9tTsuxGZUand3p1p76AqYp2g2EVZv3PMg5jLuIL5c6NvRuwHJCeSp9FgBTQVnc+BUxa9H5P2xxCTNkUH1xV45WXz84s3mMkqq2RJ2Uep4Rm7ZwxhQAmixwBEqaGp+pzdPaJtxuFnlUwkZn5aFArrjQSLjzvvPXPP9vDWTRBWho2KjNEVALfN9+vill3dkj8wYJKIvJoLQc55lrByvLyLwz0zTSibL+beEodgCewPey6aPPYaa1XLdo06RTjJIXXMNwWwzQ5iSmF32Du87zz47awUZJ8zT7LFYl", "kind": "keypair"}');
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
INSERT INTO "local_providers" VALUES('cn-1',0,NULL,'cn-1',0,'[]','[]','{"DISK_GB": 4000}');
INSERT INTO "local_providers" VALUES('cn-1-cell0',1,'cn-1','cn-1',0,'["HW_NUMA_ROOT"]','[]','{"VCPU": {"total": 16, "allocation_ratio": 4.0}, "PCPU": 16, "MEMORY_MB": 131072}');
INSERT INTO "local_providers" VALUES('cn-1-cell1',2,'cn-1','cn-1',0,'["HW_NUMA_ROOT"]','[]','{"VCPU": {"total": 16, "allocation_ratio": 4.0}, "PCPU": 16, "MEMORY_MB": 131072}');
INSERT INTO "local_providers" VALUES('cn-2',3,NULL,'cn-2',0,'[]','[]','{"DISK_GB": 4000}');
INSERT INTO "local_providers" VALUES('cn-2-cell0',4,'cn-2','cn-2',0,'["HW_NUMA_ROOT"]','[]','{"VCPU": {"total": 16, "allocation_ratio": 4.0}, "PCPU": 16, "MEMORY_MB": 131072}');
INSERT INTO "local_providers" VALUES('cn-2-cell1',5,'cn-2','cn-2',0,'["HW_NUMA_ROOT"]','[]','{"VCPU": {"total": 16, "allocation_ratio": 4.0}, "PCPU": 16, "MEMORY_MB": 131072}');
INSERT INTO "local_providers" VALUES('cn-3',6,NULL,'cn-3',0,'[]','[]','{"DISK_GB": 4000}');
INSERT INTO "local_providers" VALUES('cn-3-cell0',7,'cn-3','cn-3',0,'["HW_NUMA_ROOT"]','[]','{"VCPU": {"total": 16, "allocation_ratio": 4.0}, "PCPU": 16, "MEMORY_MB": 131072}');
INSERT INTO "local_providers" VALUES('cn-3-cell1',8,'cn-3','cn-3',0,'["HW_NUMA_ROOT"]','[]','{"VCPU": {"total": 16, "allocation_ratio": 4.0}, "PCPU": 16, "MEMORY_MB": 131072}');
INSERT INTO "local_providers" VALUES('cn-4',9,NULL,'cn-4',0,'[]','[]','{"DISK_GB": 4000}');
INSERT INTO "local_providers" VALUES('cn-4-cell0',10,'cn-4','cn-4',0,'["HW_NUMA_ROOT"]','[]','{"VCPU": {"total": 16, "allocation_ratio": 4.0}, "PCPU": 16, "MEMORY_MB": 131072}');
INSERT INTO "local_providers" VALUES('cn-4-cell1',11,'cn-4','cn-4',0,'["HW_NUMA_ROOT"]','[]','{"VCPU": {"total": 16, "allocation_ratio": 4.0}, "PCPU": 16, "MEMORY_MB": 131072}');
CREATE TABLE local_settings (
	"key" VARCHAR NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "local_settings" VALUES('consumers','[]');
INSERT INTO "local_settings" VALUES('quotas','{}');
INSERT INTO "local_settings" VALUES('used_elsewhere','{}');
INSERT INTO "local_settings" VALUES('consumer_facts','{}');
INSERT INTO "local_settings" VALUES('policy','"spread"');
INSERT INTO "local_settings" VALUES('latency','0');
INSERT INTO "local_settings" VALUES('faults','[]');
INSERT INTO "local_settings" VALUES('built_in','"4260cfaff0e548748c53e4be0146073a"');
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
INSERT INTO "operations" VALUES('084092ae-644c-4191-b973-6a520a381432',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'abfdfb5a54db1f4193ed52c8211cd10e97431db4cb94dfe16aaba8df88bf38ea',0,1.79856226791250514989e+09,1.79856226828268671033e+09,4,4,NULL,NULL);
INSERT INTO "operations" VALUES('084092ae-644c-4191-b973-6a520a381432',2,'update','UPDATE_COMPLETE','operator@workstation',NULL,'e42b8a73a2c39b662e76759dc6ad22ffdb4ebb0f4e6365de8b5da742f3ff327a',0,1.79856227042123389243e+09,1.79856227046722483634e+09,0,0,NULL,NULL);
INSERT INTO "operations" VALUES('0e7cef6d-96f7-46f9-81aa-29a606dad68f',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'d75b3a896d7eb58bef9e9c679558821609cfec275c8aa13182532db3abc33623',0,1.79856227214880704879e+09,1.79856227243087363242e+09,4,4,NULL,NULL);
INSERT INTO "operations" VALUES('0e7cef6d-96f7-46f9-81aa-29a606dad68f',2,'update','UPDATE_COMPLETE','operator@workstation',NULL,'97a65d7cf21818efd7bf2e31539aecd7d79a8f742b14ab022af34e312fc67410',0,1.79856227370206499097e+09,1.79856227373866772644e+09,0,0,NULL,NULL);
INSERT INTO "operations" VALUES('17b14001-6096-40b4-bcdd-22ecbd412fa5',1,'run','RUN_COMPLETE','operator@workstation',NULL,'91b3399fe86db5829ef137f07b274465a38c3e3b1d7f213c5904fa79751f9b66',0,1.79856227484080839155e+09,1.79856227503649258609e+09,2,2,NULL,NULL);
INSERT INTO "operations" VALUES('34981909-e2c1-45f5-a6f4-550a68d6857b',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'bf18e0ba391af08618a49eb87f0afac13cb5be9506937577e5aa63918091c0bf',0,1.79856227501618766784e+09,1.79856227502385163305e+09,1,1,NULL,NULL);
CREATE TABLE plans (
	id VARCHAR NOT NULL, 
	created DOUBLE NOT NULL, 
	contents TEXT NOT NULL, 
	PRIMARY KEY (id)
);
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
INSERT INTO "resources" VALUES('ddf259f5b6df4c2fb29b620bf2609e23','084092ae-644c-4191-b973-6a520a381432',3,'site/copy','967769a5-1839-4d77-9d7c-d97e5c84366a','{"type":"OS::Heat::Value","label":"OS::Heat::Value","parent":"2aef743d7fc2495e8d583f3018f99ab4","position":3,"status":"CREATE_COMPLETE","summary":"''plain''","file":"/srv/stacks/inner.yaml","line":6,"started":1798562267.942151,"finished":1798562267.942247,"created_by":1,"built":true}','{"properties":{"value":"plain"},"attributes":{"value":"plain"}}');
INSERT INTO "resources" VALUES('2aef743d7fc2495e8d583f3018f99ab4','084092ae-644c-4191-b973-6a520a381432',7,'site','cbfb65b3-68e0-4eb2-a4ae-88d81ed38ac8','{"type":"template","label":"inner.yaml","container":true,"position":2,"status":"CREATE_COMPLETE","file":"/srv/stacks/shown.yaml","line":8,"started":1798562267.928944,"finished":1798562267.9541316,"created_by":1,"built":true}','{"properties":{"token":"kanary-spelled"},"attributes":{"OS::reference":"arn:openstack:heat::local:stacks/unhidden-site-82e01e4c64f6/cbfb65b3-68e0-4eb2-a4ae-88d81ed38ac8"},"data":{"parameters":{"token":{"\u0000secret":"kanary-spelled"},"word":"plain"},"stack_name":"unhidden-site-82e01e4c64f6"}}');
INSERT INTO "resources" VALUES('41755a676b5845acbe33a292f8971eec','084092ae-644c-4191-b973-6a520a381432',7,'key','c8e96aec-5ff5-5c6a-8e84-03dc909120a4','{"type":"OS::Nova::KeyPair","label":"OS::Nova::KeyPair","status":"CREATE_COMPLETE","file":"/srv/stacks/shown.yaml","line":6,"started":1798562267.928509,"finished":1798562268.281943,"created_by":1,"built":true}','{"properties":{"name":"kanary-unhidden","save_private_key":false},"attributes":{"private_key":"","public_key":"ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQDU7J+XGctUshiqdp41/gPmCv5UjZ/UyaH/KMFLzaU85fvMVpEnCf1kX9bgEOCOFHkSeoRElDgvXlWd6bIqJ+MdAGNc98K41R9J4m00nqpxyu2DyOqQeRMtAyWRVkVjX213Gj4Gpb+GrweLBbrydrCYwfsLUXWLennCDIaL3mTQo4sRUzVHTBrlPRT9Dwjc0sy4yQvSvk0PIY0xVmlcLSlgBoqHxP7LdvyVMdwARqr7iX6TG1clt/yUKMGzvcF1U3WYcz7JeQ13DiW8fV74uxMv3ts8BN1zndgkkk34phw/yDrGl0UgoExXi+uIMtbAtcpC3mEowzuycguuwfv4PY0v","show":{"id":"c8e96aec-5ff5-5c6a-8e84-03dc909120a4","name":{"\u0000secret":"kanary-unhidden"},"public_key":"ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQDU7J+XGctUshiqdp41/gPmCv5UjZ/UyaH/KMFLzaU85fvMVpEnCf1kX9bgEOCOFHkSeoRElDgvXlWd6bIqJ+MdAGNc98K41R9J4m00nqpxyu2DyOqQeRMtAyWRVkVjX213Gj4Gpb+GrweLBbrydrCYwfsLUXWLennCDIaL3mTQo4sRUzVHTBrlPRT9Dwjc0sy4yQvSvk0PIY0xVmlcLSlgBoqHxP7LdvyVMdwARqr7iX6TG1clt/yUKMGzvcF1U3WYcz7JeQ13DiW8fV74uxMv3ts8BN1zndgkkk34phw/yDrGl0UgoExXi+uIMtbAtcpC3mEowzuycguuwfv4PY0v","kind":"keypair"},"name":"kanary-unhidden"},"data":{"public_key":"ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQDU7J+XGctUshiqdp41/gPmCv5UjZ/UyaH/KMFLzaU85fvMVpEnCf1kX9bgEOCOFHkSeoRElDgvXlWd6bIqJ+MdAGNc98K41R9J4m00nqpxyu2DyOqQeRMtAyWRVkVjX213Gj4Gpb+GrweLBbrydrCYwfsLUXWLennCDIaL3mTQo4sRUzVHTBrlPRT9Dwjc0sy4yQvSvk0PIY0xVmlcLSlgBoqHxP7LdvyVMdwARqr7iX6TG1clt/yUKMGzvcF1U3WYcz7JeQ13DiW8fV74uxMv3ts8BN1zndgkkk34phw/yDrGl0UgoExXi+uIMtbAtcpC3mEowzuycguuwfv4PY0v","claimed":true}}');
INSERT INTO "resources" VALUES('032376c5cccc4c92b0b79b3725009870','084092ae-644c-4191-b973-6a520a381432',7,'disk','73107265-95fe-4bdd-924b-16aad539c58e','{"type":"OS::Cinder::Volume","label":"OS::Cinder::Volume","position":1,"status":"CREATE_COMPLETE","reason":"1 GB","summary":"1 GB","file":"/srv/stacks/shown.yaml","line":7,"started":1798562267.928823,"finished":1798562267.9627805,"created_by":1,"built":true}','{"properties":{"metadata":{},"multiattach":false,"name":"kanary-unhidden","size":1},"attributes":{"attachments":"[]","attachments_list":[],"availability_zone":"nova","bootable":"false","created_at":"2026-12-29T16:37:47.955651","display_description":null,"display_name":{"\u0000secret":"kanary-unhidden"},"encrypted":"False","metadata":"{}","metadata_values":{},"multiattach":false,"size":"1","snapshot_id":"None","source_volid":"None","status":"available","volume_type":"__DEFAULT__","show":{"id":"73107265-95fe-4bdd-924b-16aad539c58e","name":{"\u0000secret":"kanary-unhidden"},"attachments":[],"availability_zone":"nova","description":null,"encrypted":false,"metadata":{},"multiattach":false,"snapshot_id":null,"source_volid":null,"volume_type":"__DEFAULT__","size":1,"kind":"volume","bootable":"false","created_at":"2026-12-29T16:37:47.955651","status":"available"}}}');
INSERT INTO "resources" VALUES('c5f316ac619d46e598377cb894ddb34a','0e7cef6d-96f7-46f9-81aa-29a606dad68f',3,'site/copy','ad7bd8e9-52d2-42ee-829d-b21c2b4967e7','{"type":"OS::Heat::Value","label":"OS::Heat::Value","parent":"f91065429275409fbf88250673bc256f","position":3,"status":"CREATE_COMPLETE","summary":"''plain''","file":"/srv/stacks/inner.yaml","line":6,"started":1798562272.1776829,"finished":1798562272.1778355,"created_by":1,"built":true}','{"properties":{"value":"plain"},"attributes":{"value":"plain"}}');
INSERT INTO "resources" VALUES('f91065429275409fbf88250673bc256f','0e7cef6d-96f7-46f9-81aa-29a606dad68f',8,'site','ab18b5e1-18b6-4e2f-b0e4-887879869789','{"type":"template","label":"inner.yaml","container":true,"position":2,"status":"CREATE_COMPLETE","file":"/srv/stacks/renamed.yaml","line":8,"started":1798562272.1662176,"finished":1798562272.1837192,"created_by":1,"built":true}','{"properties":{"token":"kanary-spelled"},"attributes":{"OS::reference":"arn:openstack:heat::local:stacks/renamed-site-ca251af79bcf/ab18b5e1-18b6-4e2f-b0e4-887879869789"},"data":{"parameters":{"token":{"\u0000secret":"kanary-spelled"},"word":"plain"},"stack_name":"renamed-site-ca251af79bcf"}}');
INSERT INTO "resources" VALUES('e14e62793dea494f91b02cfd84d76486','0e7cef6d-96f7-46f9-81aa-29a606dad68f',8,'key','2964496b-24fc-57d9-987a-27f147aab322','{"type":"OS::Nova::KeyPair","label":"OS::Nova::KeyPair","status":"CREATE_COMPLETE","file":"/srv/stacks/renamed.yaml","line":6,"started":1798562272.1657536,"finished":1798562272.4280703,"created_by":1,"built":true}','{"properties":{"name":"kanary-renamed","save_private_key":false},"attributes":{"private_key":"","public_key":"ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQDducRG3BpKMC1DrLzEacidzulnUptmeAQg+ZWxUQzgSi5XkdMTVY9tTsuxGZUand3p1p76AqYp2g2EVZv3PMg5jLuIL5c6NvRuwHJCeSp9FgBTQVnc+BUxa9H5P2xxCTNkUH1xV45WXz84s3mMkqq2RJ2Uep4Rm7ZwxhQAmixwBEqaGp+pzdPaJtxuFnlUwkZn5aFArrjQSLjzvvPXPP9vDWTRBWho2KjNEVALfN9+vill3dkj8wYJKIvJoLQc55lrByvLyLwz0zTSibL+beEodgCewPey6aPPYaa1XLdo06RTjJIXXMNwWwzQ5iSmF32Du87zz47awUZJ8zT7LFYl","show":{"id":"2964496b-24fc-57d9-987a-27f147aab322","name":{"\u0000secret":"kanary-renamed"},"public_key":"ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQDducRG3BpKMC1DrLzEacidzulnUptmeAQg+ZWxUQzgSi5XkdMTVY9tTsuxGZUand3p1p76AqYp2g2EVZv3PMg5jLuIL5c6NvRuwHJCeSp9FgBTQVnc+BUxa9H5P2xxCTNkUH1xV45WXz84s3mMkqq2RJ2Uep4Rm7ZwxhQAmixwBEqaGp+pzdPaJtxuFnlUwkZn5aFArrjQSLjzvvPXPP9vDWTRBWho2KjNEVALfN9+vill3dkj8wYJKIvJoLQc55lrByvLyLwz0zTSibL+beEodgCewPey6aPPYaa1XLdo06RTjJIXXMNwWwzQ5iSmF32Du87zz47awUZJ8zT7LFYl","kind":"keypair"},"name":"kanary-renamed"},"data":{"public_key":"ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQDducRG3BpKMC1DrLzEacidzulnUptmeAQg+ZWxUQzgSi5XkdMTVY9tTsuxGZUand3p1p76AqYp2g2EVZv3PMg5jLuIL5c6NvRuwHJCeSp9FgBTQVnc+BUxa9H5P2xxCTNkUH1xV45WXz84s3mMkqq2RJ2Uep4Rm7ZwxhQAmixwBEqaGp+pzdPaJtxuFnlUwkZn5aFArrjQSLjzvvPXPP9vDWTRBWho2KjNEVALfN9+vill3dkj8wYJKIvJoLQc55lrByvLyLwz0zTSibL+beEodgCewPey6aPPYaa1XLdo06RTjJIXXMNwWwzQ5iSmF32Du87zz47awUZJ8zT7LFYl","claimed":true}}');
INSERT INTO "resources" VALUES('516ff083fd7b4fb0af5f438fb64754f6','0e7cef6d-96f7-46f9-81aa-29a606dad68f',8,'disk','c1deb202-8474-422d-a59a-ad180d1053e8','{"type":"OS::Cinder::Volume","label":"OS::Cinder::Volume","position":1,"status":"CREATE_COMPLETE","reason":"1 GB","summary":"1 GB","file":"/srv/stacks/renamed.yaml","line":7,"started":1798562272.1660802,"finished":1798562272.3073409,"created_by":1,"built":true}','{"properties":{"metadata":{},"multiattach":false,"name":"kanary-renamed","size":1},"attributes":{"attachments":"[]","attachments_list":[],"availability_zone":"nova","bootable":"false","created_at":"2026-12-29T16:37:52.190023","display_description":null,"display_name":{"\u0000secret":"kanary-renamed"},"encrypted":"False","metadata":"{}","metadata_values":{},"multiattach":false,"size":"1","snapshot_id":"None","source_volid":"None","status":"available","volume_type":"__DEFAULT__","show":{"id":"c1deb202-8474-422d-a59a-ad180d1053e8","name":{"\u0000secret":"kanary-renamed"},"attachments":[],"availability_zone":"nova","description":null,"encrypted":false,"metadata":{},"multiattach":false,"snapshot_id":null,"source_volid":null,"volume_type":"__DEFAULT__","size":1,"kind":"volume","bootable":"false","created_at":"2026-12-29T16:37:52.190023","status":"available"}}}');
INSERT INTO "resources" VALUES('f3e1358dfe664655b372f98ca0b6d748','17b14001-6096-40b4-bcdd-22ecbd412fa5',3,'say',NULL,'{"type":"task","label":"@modules/shell","status":"RUN_COMPLETE","summary":"echo it is kanary-variable","file":"/srv/stacks/jobs.yaml","line":3,"started":1798562274.8650987,"finished":1798562274.8899229}','{"properties":{"run":"echo it is kanary-variable"},"attributes":{"output":{"result":"it is kanary-variable\n","return_code":0}}}');
INSERT INTO "resources" VALUES('633f7e1d18b14720a266f3eece2c8146','34981909-e2c1-45f5-a6f4-550a68d6857b',2,'copy','326cef54-a7af-4e31-8e1e-90d1fa841854','{"type":"OS::Heat::Value","label":"OS::Heat::Value","status":"CREATE_COMPLETE","summary":"''kanary-variable''","file":"/srv/stacks/inner.yaml","line":6,"started":1798562275.0231712,"finished":1798562275.0232637,"created_by":1,"built":true}','{"properties":{"value":"kanary-variable"},"attributes":{"value":"kanary-variable"}}');
INSERT INTO "resources" VALUES('1650a0bd1b5a4857bb0f7da59d72f522','17b14001-6096-40b4-bcdd-22ecbd412fa5',4,'pass_on',NULL,'{"type":"task","label":"@modules/stack","position":1,"status":"RUN_COMPLETE","file":"/srv/stacks/jobs.yaml","line":4,"requires":["say"],"started":1798562274.8917596,"finished":1798562275.0359218}','{"properties":{"name":"passed","template":"inner.yaml","parameters":{"token":"******","word":"kanary-variable"}},"attributes":{"output":{}},"data":{"spec":{"name":"passed","template":"inner.yaml","parameters":{"token":"x","word":"kanary-variable"}},"spec secrets":{"\u0000secret":["x"]}}}');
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
INSERT INTO "stacks" VALUES('084092ae-644c-4191-b973-6a520a381432','unhidden','unhidden','local','UPDATE_COMPLETE','',1.79856226791250514989e+09,2,7,'e42b8a73a2c39b662e76759dc6ad22ffdb4ebb0f4e6365de8b5da742f3ff327a','[]',NULL,'{"description":"","template":"/srv/stacks/shown.yaml","parameters":{"password":"kanary-unhidden","colour":"blue"},"outputs":{"url":"db://kanary-unhidden","colour":"blue"},"output_errors":{}}');
INSERT INTO "stacks" VALUES('0e7cef6d-96f7-46f9-81aa-29a606dad68f','renamed','renamed','local','UPDATE_COMPLETE','',1.79856227214880704879e+09,2,8,'97a65d7cf21818efd7bf2e31539aecd7d79a8f742b14ab022af34e312fc67410','[]',NULL,'{"description":"","template":"/srv/stacks/renamed.yaml","parameters":{"phrase":"kanary-renamed","colour":"blue"},"outputs":{"url":"db://kanary-renamed","colour":"blue"},"output_errors":{}}');
INSERT INTO "stacks" VALUES('17b14001-6096-40b4-bcdd-22ecbd412fa5','jobs','jobs','(manifest)','RUN_COMPLETE','',1.79856227484080839155e+09,1,4,'91b3399fe86db5829ef137f07b274465a38c3e3b1d7f213c5904fa79751f9b66','[]',NULL,'{"template":"/srv/stacks/jobs.yaml","parameters":{"pwd":"kanary-variable"}}');
INSERT INTO "stacks" VALUES('34981909-e2c1-45f5-a6f4-550a68d6857b','passed','passed','local','CREATE_COMPLETE','',1.79856227501618766784e+09,1,2,'bf18e0ba391af08618a49eb87f0afac13cb5be9506937577e5aa63918091c0bf','[]',NULL,'{"description":"","template":"/srv/stacks/inner.yaml","parameters":{"token":{"\u0000secret":"x"},"word":"kanary-variable"},"outputs":{},"output_errors":{}}');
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
INSERT INTO "sqlite_sequence" VALUES('events',36);
COMMIT;
