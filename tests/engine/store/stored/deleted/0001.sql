BEGIN TRANSACTION;
CREATE TABLE about (
	"key" VARCHAR NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "about" VALUES('identity','65195ede834143eabb57e372890fd072');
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
INSERT INTO "definitions" VALUES('0943afdb16e411737cd343b096d1493b9b78b9961306c4c2618b20fb55452264','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: 2018-08-31\nparameters:\n  password: {type: string, hidden: true, default: kanary-default}  # a comment\n  size: {type: number, default: 1}\nresources:\n  site: {type: inner.yaml}\n  disk:\n    type: OS::Cinder::Volume\n    deletion_policy: Retain\n    properties: {size: {get_param: size}, name: {get_param: password}}\noutputs: {echo: {value: {get_param: password}}}\n","/srv/stacks/env.yaml":"parameters: {password: kanary-environment}\n","/srv/stacks/inner.yaml":"heat_template_version: 2018-08-31\nparameters: {token: {type: string, hidden: true, default: kanary-nested}}\nresources: {copy: {type: OS::Heat::Value, properties: {value: {get_param: token}}}}\n"},"environments":["/srv/stacks/env.yaml"],"parameters":{}}');
INSERT INTO "definitions" VALUES('1c6db0d865fb6fd57f77dfc36007fee260c42bf3da216ccbfa704d312fe24d8b','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: 2018-08-31\nparameters:\n  password: {type: string, hidden: true, default: kanary-default}  # a comment\n  size: {type: number, default: 1}\nresources:\n  site: {type: inner.yaml}\n  disk:\n    type: OS::Cinder::Volume\n    deletion_policy: Retain\n    properties: {size: {get_param: size}, name: {get_param: password}}\noutputs: {echo: {value: {get_param: password}}}\n","/srv/stacks/env.yaml":"parameters: {password: kanary-environment}\n","/srv/stacks/inner.yaml":"heat_template_version: 2018-08-31\nparameters: {token: {type: string, hidden: true, default: kanary-nested}}\nresources: {copy: {type: OS::Heat::Value, properties: {value: {get_param: token}}}}\n"},"environments":["/srv/stacks/env.yaml"],"parameters":{"password":"kanary-retained","size":"2"}}');
INSERT INTO "definitions" VALUES('e146b453b7ef1f25a71be734a042f57e28ef2aff8e0268dc38b5e9a140340125','{"template":"/srv/stacks/main.yaml","files":{"/srv/stacks/main.yaml":"heat_template_version: 2018-08-31\nparameters:\n  password: {type: string, hidden: true, default: kanary-default}  # a comment\n  size: {type: number, default: 1}\nresources:\n  site: {type: inner.yaml}\n  disk:\n    type: OS::Cinder::Volume\n    deletion_policy: Retain\n    properties: {size: {get_param: size}, name: {get_param: password}}\noutputs: {echo: {value: {get_param: password}}}\n","/srv/stacks/inner.yaml":"heat_template_version: 2018-08-31\nparameters: {token: {type: string, hidden: true, default: kanary-nested}}\nresources: {copy: {type: OS::Heat::Value, properties: {value: {get_param: token}}}}\n"},"environments":[],"parameters":{"password":"kanary-abandoned"}}');
INSERT INTO "definitions" VALUES('71c3a2e1657f2852939d179b990bf31dd2a49267f06f254d5704afcfd5e22bf4','{"template":"/srv/stacks/jobs.yaml","files":{"/srv/stacks/jobs.yaml":"var: {password: kanary-manifest, colour: blue}\ntasks:\n- {id: say, uses: \"@modules/shell\", spec: {run: \"echo ${{ var.password }}\"}}\n"},"environments":[],"parameters":{"var":{"token":"kanary-flag"},"env":{},"folder":"/srv/stacks"}}');
INSERT INTO "definitions" VALUES('90ae40a65a6f2680b4bd8725dbf7010ee3d727536a1ddaa9433d904445e03490','{"template":"/srv/stacks/live.yaml","files":{"/srv/stacks/live.yaml":"heat_template_version: 2018-08-31\nparameters:\n  password: {type: string, hidden: true, default: living-default}  # a comment\n  size: {type: number, default: 1}\nresources:\n  site: {type: inner2.yaml}\n  disk:\n    type: OS::Cinder::Volume\n    deletion_policy: Retain\n    properties: {size: {get_param: size}, name: {get_param: password}}\noutputs: {echo: {value: {get_param: password}}}\n","/srv/stacks/inner2.yaml":"heat_template_version: 2018-08-31\nparameters: {token: {type: string, hidden: true, default: living-nested}}\nresources: {copy: {type: OS::Heat::Value, properties: {value: {get_param: token}}}}\n"},"environments":[],"parameters":{}}');
CREATE TABLE events (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	time DOUBLE NOT NULL, 
	stack VARCHAR NOT NULL, 
	operation INTEGER NOT NULL, 
	resource TEXT, 
	status VARCHAR NOT NULL, 
	reason TEXT NOT NULL
);
INSERT INTO "events" VALUES(1,1.79855762204409909245e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(2,1.79855762210674118995e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',1,'site','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(3,1.7985576221076776982e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',1,'disk','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(4,1.79855762210790944095e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',1,'site/copy','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(5,1.79855762210808420176e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',1,'site/copy','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(6,1.79855762215738940231e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',1,'site','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(7,1.79855762220559692388e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',1,'disk','CREATE_COMPLETE','1 GB');
INSERT INTO "events" VALUES(8,1.79855762220630812642e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(9,1.79855763121674132342e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',2,NULL,'UPDATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(10,1.79855763127923870079e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',2,'disk','UPDATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(11,1.79855763136743330952e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',2,'disk','UPDATE_COMPLETE','2 GB');
INSERT INTO "events" VALUES(12,1.79855763136801242831e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',2,NULL,'UPDATE_COMPLETE','');
INSERT INTO "events" VALUES(13,1.79855763492456889153e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',3,NULL,'DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(14,1.79855763496491384504e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',3,'site','DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(15,1.79855763496838879584e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',3,'disk','DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(16,1.79855763497328615188e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',3,'site/copy','DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(17,1.7985576349733190536e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',3,'site/copy','DELETE_COMPLETE','');
INSERT INTO "events" VALUES(18,1.79855763498491525646e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',3,'site','DELETE_COMPLETE','');
INSERT INTO "events" VALUES(19,1.79855763498496484757e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',3,'disk','DELETE_COMPLETE','retained: ff9e113a-021a-4022-bea9-5de687798cc1 is left as it is');
INSERT INTO "events" VALUES(20,1.79855763498982906345e+09,'ba907236-368c-4a66-bdc0-ec4a756e35a2',3,NULL,'DELETE_COMPLETE','');
INSERT INTO "events" VALUES(21,1.79855764180568766588e+09,'77898584-8780-4468-98f8-2b598447851c',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(22,1.798557641840829134e+09,'77898584-8780-4468-98f8-2b598447851c',1,'site','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(23,1.79855764185127592084e+09,'77898584-8780-4468-98f8-2b598447851c',1,'disk','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(24,1.7985576418594470024e+09,'77898584-8780-4468-98f8-2b598447851c',1,'site/copy','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(25,1.79855764186172270777e+09,'77898584-8780-4468-98f8-2b598447851c',1,'site/copy','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(26,1798557641.87935,'77898584-8780-4468-98f8-2b598447851c',1,'site','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(27,1.79855764194750285147e+09,'77898584-8780-4468-98f8-2b598447851c',1,'disk','CREATE_COMPLETE','1 GB');
INSERT INTO "events" VALUES(28,1.79855764194828510278e+09,'77898584-8780-4468-98f8-2b598447851c',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(29,1.79855764507137179377e+09,'77898584-8780-4468-98f8-2b598447851c',2,NULL,'ABANDON_COMPLETE','its objects are left as they are, and listed in h.json');
INSERT INTO "events" VALUES(30,1.79855764748632264132e+09,'f9d233fc-d8b8-4260-83f4-8c9b97dcc794',1,NULL,'RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(31,1.79855764755320334438e+09,'f9d233fc-d8b8-4260-83f4-8c9b97dcc794',1,'say','RUN_IN_PROGRESS','');
INSERT INTO "events" VALUES(32,1.79855764761611294742e+09,'f9d233fc-d8b8-4260-83f4-8c9b97dcc794',1,'say','RUN_IN_PROGRESS','******');
INSERT INTO "events" VALUES(33,1.79855764761635637284e+09,'f9d233fc-d8b8-4260-83f4-8c9b97dcc794',1,'say','RUN_COMPLETE','');
INSERT INTO "events" VALUES(34,1.79855764761719059941e+09,'f9d233fc-d8b8-4260-83f4-8c9b97dcc794',1,NULL,'RUN_COMPLETE','');
INSERT INTO "events" VALUES(35,1.79855765009132623679e+09,'f9d233fc-d8b8-4260-83f4-8c9b97dcc794',2,NULL,'DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(36,1.79855765060322928426e+09,'f9d233fc-d8b8-4260-83f4-8c9b97dcc794',2,NULL,'DELETE_COMPLETE','');
INSERT INTO "events" VALUES(37,1.7985576545452766419e+09,'ac821394-98b6-402a-b0d5-a0c049b6f796',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(38,1798557654.59039,'ac821394-98b6-402a-b0d5-a0c049b6f796',1,'site','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(39,1.79855765459129333496e+09,'ac821394-98b6-402a-b0d5-a0c049b6f796',1,'disk','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(40,1.79855765459393835067e+09,'ac821394-98b6-402a-b0d5-a0c049b6f796',1,'site/copy','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(41,1.79855765460543179506e+09,'ac821394-98b6-402a-b0d5-a0c049b6f796',1,'site/copy','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(42,1.79855765461551117892e+09,'ac821394-98b6-402a-b0d5-a0c049b6f796',1,'site','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(43,1.79855765466388559342e+09,'ac821394-98b6-402a-b0d5-a0c049b6f796',1,'disk','CREATE_COMPLETE','1 GB');
INSERT INTO "events" VALUES(44,1.79855765466985082629e+09,'ac821394-98b6-402a-b0d5-a0c049b6f796',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(45,1.79855765805579280846e+09,'d1e68d7b-daba-4b26-8520-251546132779',1,NULL,'CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(46,1.79855765811839246742e+09,'d1e68d7b-daba-4b26-8520-251546132779',1,'site','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(47,1798557658.11903,'d1e68d7b-daba-4b26-8520-251546132779',1,'disk','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(48,1.79855765811925244327e+09,'d1e68d7b-daba-4b26-8520-251546132779',1,'site/copy','CREATE_IN_PROGRESS','');
INSERT INTO "events" VALUES(49,1798557658.11942,'d1e68d7b-daba-4b26-8520-251546132779',1,'site/copy','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(50,1.79855765815630197525e+09,'d1e68d7b-daba-4b26-8520-251546132779',1,'site','CREATE_COMPLETE','');
INSERT INTO "events" VALUES(51,1.79855765822832298276e+09,'d1e68d7b-daba-4b26-8520-251546132779',1,'disk','CREATE_COMPLETE','1 GB');
INSERT INTO "events" VALUES(52,1.79855765823383140561e+09,'d1e68d7b-daba-4b26-8520-251546132779',1,NULL,'CREATE_COMPLETE','');
INSERT INTO "events" VALUES(53,1.79855766138859486579e+09,'ac821394-98b6-402a-b0d5-a0c049b6f796',2,NULL,'DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(54,1.79855766143158102036e+09,'ac821394-98b6-402a-b0d5-a0c049b6f796',2,'site','DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(55,1.79855766143171262746e+09,'ac821394-98b6-402a-b0d5-a0c049b6f796',2,'disk','DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(56,1.79855766143178248403e+09,'ac821394-98b6-402a-b0d5-a0c049b6f796',2,'site/copy','DELETE_IN_PROGRESS','');
INSERT INTO "events" VALUES(57,1.79855766143180060383e+09,'ac821394-98b6-402a-b0d5-a0c049b6f796',2,'site/copy','DELETE_COMPLETE','');
INSERT INTO "events" VALUES(58,1.79855766144544792174e+09,'ac821394-98b6-402a-b0d5-a0c049b6f796',2,'site','DELETE_COMPLETE','');
INSERT INTO "events" VALUES(59,1.7985576614454989433e+09,'ac821394-98b6-402a-b0d5-a0c049b6f796',2,'disk','DELETE_COMPLETE','retained: 44d7a729-cdec-4721-b332-5b772e9ecfd0 is left as it is');
INSERT INTO "events" VALUES(60,1.79855766144634389878e+09,'ac821394-98b6-402a-b0d5-a0c049b6f796',2,NULL,'DELETE_COMPLETE','');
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
INSERT INTO "local_charges" VALUES('ff9e113a-021a-4022-bea9-5de687798cc1','volumes',1);
INSERT INTO "local_charges" VALUES('ff9e113a-021a-4022-bea9-5de687798cc1','gigabytes',2);
INSERT INTO "local_charges" VALUES('419642ea-e68b-4002-a268-40b5e46d7ce2','volumes',1);
INSERT INTO "local_charges" VALUES('419642ea-e68b-4002-a268-40b5e46d7ce2','gigabytes',1);
INSERT INTO "local_charges" VALUES('44d7a729-cdec-4721-b332-5b772e9ecfd0','volumes',1);
INSERT INTO "local_charges" VALUES('44d7a729-cdec-4721-b332-5b772e9ecfd0','gigabytes',1);
INSERT INTO "local_charges" VALUES('3c2f1ec2-6453-436c-ad25-65f204b409ba','volumes',1);
INSERT INTO "local_charges" VALUES('3c2f1ec2-6453-436c-ad25-65f204b409ba','gigabytes',1);
CREATE TABLE local_ledger_revision (
	token VARCHAR NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "local_ledger_revision" VALUES('ac02a21279f746838bf92565a8dc817a');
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
INSERT INTO "local_objects" VALUES(23,'ff9e113a-021a-4022-bea9-5de687798cc1','volume','kanary-retained','c52902508cd14fad89b3042f1d5d177c',0,'{"id": "ff9e113a-021a-4022-bea9-5de687798cc1", "name": "kanary-retained", "attachments": [], "availability_zone": null, "description": null, "encrypted": false, "metadata": {}, "multiattach": false, "snapshot_id": null, "source_volid": null, "volume_type": "__DEFAULT__", "size": 2, "kind": "volume", "bootable": "false", "created_at": "2026-12-29T15:20:22.187484"}');
INSERT INTO "local_objects" VALUES(24,'419642ea-e68b-4002-a268-40b5e46d7ce2','volume','kanary-abandoned','f667163ab6f24cea93a4bcda21f126d4',0,'{"id": "419642ea-e68b-4002-a268-40b5e46d7ce2", "name": "kanary-abandoned", "attachments": [], "availability_zone": null, "description": null, "encrypted": false, "metadata": {}, "multiattach": false, "snapshot_id": null, "source_volid": null, "volume_type": "__DEFAULT__", "size": 1, "kind": "volume", "bootable": "false", "created_at": "2026-12-29T15:20:41.886350"}');
INSERT INTO "local_objects" VALUES(25,'44d7a729-cdec-4721-b332-5b772e9ecfd0','volume','living-default','541c2623081246bcb15ae2714457a3d0',0,'{"id": "44d7a729-cdec-4721-b332-5b772e9ecfd0", "name": "living-default", "attachments": [], "availability_zone": null, "description": null, "encrypted": false, "metadata": {}, "multiattach": false, "snapshot_id": null, "source_volid": null, "volume_type": "__DEFAULT__", "size": 1, "kind": "volume", "bootable": "false", "created_at": "2026-12-29T15:20:54.627764"}');
INSERT INTO "local_objects" VALUES(26,'3c2f1ec2-6453-436c-ad25-65f204b409ba','volume','living-default','3c98ddf4029644faaef9746502715b84',0,'{"id": "3c2f1ec2-6453-436c-ad25-65f204b409ba", "name": "living-default", "attachments": [], "availability_zone": null, "description": null, "encrypted": false, "metadata": {}, "multiattach": false, "snapshot_id": null, "source_volid": null, "volume_type": "__DEFAULT__", "size": 1, "kind": "volume", "bootable": "false", "created_at": "2026-12-29T15:20:58.158669"}');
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
INSERT INTO "local_settings" VALUES('built_in','"ac02a21279f746838bf92565a8dc817a"');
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
INSERT INTO "operations" VALUES('ba907236-368c-4a66-bdc0-ec4a756e35a2',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'0943afdb16e411737cd343b096d1493b9b78b9961306c4c2618b20fb55452264',0,1.79855762204240202909e+09,1.79855762220631217951e+09,3,3,NULL,NULL);
INSERT INTO "operations" VALUES('ba907236-368c-4a66-bdc0-ec4a756e35a2',2,'update','UPDATE_COMPLETE','operator@workstation',NULL,'1c6db0d865fb6fd57f77dfc36007fee260c42bf3da216ccbfa704d312fe24d8b',0,1.79855763121519374842e+09,1.79855763136801719663e+09,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('ba907236-368c-4a66-bdc0-ec4a756e35a2',3,'delete','DELETE_COMPLETE','operator@workstation',NULL,NULL,0,1.79855763492282247546e+09,1.79855763498983430861e+09,3,3,NULL,NULL);
INSERT INTO "operations" VALUES('77898584-8780-4468-98f8-2b598447851c',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'e146b453b7ef1f25a71be734a042f57e28ef2aff8e0268dc38b5e9a140340125',0,1.79855764179193282131e+09,1.79855764194829034806e+09,3,3,NULL,NULL);
INSERT INTO "operations" VALUES('77898584-8780-4468-98f8-2b598447851c',2,'abandon','ABANDON_COMPLETE','operator@workstation',NULL,NULL,0,1.79855764504759240143e+09,1.79855764507137703888e+09,0,0,NULL,NULL);
INSERT INTO "operations" VALUES('f9d233fc-d8b8-4260-83f4-8c9b97dcc794',1,'run','RUN_COMPLETE','operator@workstation',NULL,'71c3a2e1657f2852939d179b990bf31dd2a49267f06f254d5704afcfd5e22bf4',0,1.79855764748451232913e+09,1.79855764761719465259e+09,1,1,NULL,NULL);
INSERT INTO "operations" VALUES('f9d233fc-d8b8-4260-83f4-8c9b97dcc794',2,'delete','DELETE_COMPLETE','operator@workstation',NULL,NULL,0,1.7985576500894796848e+09,1.79855765060323452954e+09,0,0,NULL,NULL);
INSERT INTO "operations" VALUES('ac821394-98b6-402a-b0d5-a0c049b6f796',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'90ae40a65a6f2680b4bd8725dbf7010ee3d727536a1ddaa9433d904445e03490',0,1.79855765453404164316e+09,1.79855765466985511777e+09,3,3,NULL,NULL);
INSERT INTO "operations" VALUES('d1e68d7b-daba-4b26-8520-251546132779',1,'create','CREATE_COMPLETE','operator@workstation',NULL,'90ae40a65a6f2680b4bd8725dbf7010ee3d727536a1ddaa9433d904445e03490',0,1.79855765805391335484e+09,1.79855765823383593558e+09,3,3,NULL,NULL);
INSERT INTO "operations" VALUES('ac821394-98b6-402a-b0d5-a0c049b6f796',2,'delete','DELETE_COMPLETE','operator@workstation',NULL,NULL,0,1798557661.38688,1.79855766144637680054e+09,3,3,NULL,NULL);
CREATE TABLE plans (
	id VARCHAR NOT NULL, 
	created DOUBLE NOT NULL, 
	contents TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "plans" VALUES('3985a1cd-7b67-45f5-a312-db5d79228540',1.79855762691653943063e+09,'{"id": "3985a1cd-7b67-45f5-a312-db5d79228540", "stack": "gone", "action": "update", "changes": [{"resource": "site", "type": "inner.yaml", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "site/copy", "type": "OS::Heat::Value", "action": "keep", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "disk", "type": "OS::Cinder::Volume", "action": "update", "certain": true, "effects": [], "cause": {"kind": "property", "name": "name"}, "diff": [{"property": "name", "before": "******", "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": "1 GB"}], "fit": {"verdict": "fits", "reasons": [], "placements": {}, "usage": []}, "warnings": [], "refusals": [], "_basis": {"stack_id": "ba907236-368c-4a66-bdc0-ec4a756e35a2", "revision": 1, "cloud": "local", "definition": {"template": "/srv/stacks/main.yaml", "files": {"/srv/stacks/main.yaml": "heat_template_version: 2018-08-31\nparameters:\n  password: {type: string, hidden: true, default: kanary-default}  # a comment\n  size: {type: number, default: 1}\nresources:\n  site: {type: inner.yaml}\n  disk:\n    type: OS::Cinder::Volume\n    deletion_policy: Retain\n    properties: {size: {get_param: size}, name: {get_param: password}}\noutputs: {echo: {value: {get_param: password}}}\n", "/srv/stacks/env.yaml": "parameters: {password: kanary-environment}\n", "/srv/stacks/inner.yaml": "heat_template_version: 2018-08-31\nparameters: {token: {type: string, hidden: true, default: kanary-nested}}\nresources: {copy: {type: OS::Heat::Value, properties: {value: {get_param: token}}}}\n"}, "environments": ["/srv/stacks/env.yaml"], "parameters": {"password": "kanary-plan"}}, "rehearse": false, "capacity_revision": "", "refresh": false, "observations": {}, "chosen": {"site": "00f0fb9ce7b74071859b71ad92043482", "site/copy": "c3bb728c64724292b6d26a73e2d7a681", "disk": "c52902508cd14fad89b3042f1d5d177c"}, "doomed": [], "forced": {}, "adopted": {}, "protects": [], "spots": {}, "waits_for": {}, "undoes": null, "tasks": null, "signal_url": null, "scaling": null, "heat": null}, "parameters": [{"property": "password", "before": "******", "after": "******"}], "outputs": [{"property": "echo", "before": "******", "after": "******"}]}');
INSERT INTO "plans" VALUES('88bed15f-ecbd-42e5-9d3b-de470ef011a7',1.79855763859170603756e+09,'{"id": "88bed15f-ecbd-42e5-9d3b-de470ef011a7", "stack": "gone", "action": "create", "changes": [{"resource": "site", "type": "inner2.yaml", "action": "create", "certain": true, "effects": [], "cause": null, "diff": [], "requires": [], "container": true, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "site/copy", "type": "OS::Heat::Value", "action": "create", "certain": true, "effects": [], "cause": null, "diff": [{"property": "value", "before": null, "after": "******"}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": ""}, {"resource": "disk", "type": "OS::Cinder::Volume", "action": "create", "certain": true, "effects": [], "cause": null, "diff": [{"property": "metadata", "before": null, "after": {}}, {"property": "multiattach", "before": null, "after": false}, {"property": "name", "before": null, "after": "******"}, {"property": "size", "before": null, "after": 1}], "requires": [], "container": false, "deferred": false, "deletion_policy": null, "note": ""}], "fit": {"verdict": "fits", "reasons": [], "placements": {}, "usage": []}, "warnings": [], "refusals": [], "_basis": {"stack_id": "1e92f077-0de8-47f2-8ccf-fd29bc1ed742", "revision": 0, "cloud": "local", "definition": {"template": "/srv/stacks/live.yaml", "files": {"/srv/stacks/live.yaml": "heat_template_version: 2018-08-31\nparameters:\n  password: {type: string, hidden: true, default: living-default}  # a comment\n  size: {type: number, default: 1}\nresources:\n  site: {type: inner2.yaml}\n  disk:\n    type: OS::Cinder::Volume\n    deletion_policy: Retain\n    properties: {size: {get_param: size}, name: {get_param: password}}\noutputs: {echo: {value: {get_param: password}}}\n", "/srv/stacks/inner2.yaml": "heat_template_version: 2018-08-31\nparameters: {token: {type: string, hidden: true, default: living-nested}}\nresources: {copy: {type: OS::Heat::Value, properties: {value: {get_param: token}}}}\n"}, "environments": [], "parameters": {"password": "living-later-plan"}}, "rehearse": false, "capacity_revision": "ac02a21279f746838bf92565a8dc817a {}", "refresh": false, "observations": {}, "chosen": {}, "doomed": [], "forced": {}, "adopted": {}, "protects": [], "spots": {}, "waits_for": {}, "undoes": null, "tasks": null, "signal_url": null, "scaling": null, "heat": null}, "parameters": [], "outputs": []}');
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
INSERT INTO "resources" VALUES('82c3242bf85345bab198143b12f935b6','d1e68d7b-daba-4b26-8520-251546132779',2,'site/copy','0d36ab7d-54e6-4969-ad58-e3b7cbd117ab','{"type":"OS::Heat::Value","label":"OS::Heat::Value","parent":"6c5cdd8249df41d2949d76f49dc9a9fe","position":1,"status":"CREATE_COMPLETE","file":"/srv/stacks/inner2.yaml","line":3,"started":1798557658.1192496,"finished":1798557658.1194177,"created_by":1,"built":true}','{"properties":{"value":{"\u0000secret":"living-nested"}},"attributes":{"value":{"\u0000secret":"living-nested"}}}');
INSERT INTO "resources" VALUES('6c5cdd8249df41d2949d76f49dc9a9fe','d1e68d7b-daba-4b26-8520-251546132779',3,'site','ac00fbf6-e9c3-4c97-a5cd-19ff536e4e7c','{"type":"template","label":"inner2.yaml","container":true,"status":"CREATE_COMPLETE","file":"/srv/stacks/live.yaml","line":6,"started":1798557658.1183877,"finished":1798557658.1562908,"created_by":1,"built":true}','{"attributes":{"OS::reference":"arn:openstack:heat::local:stacks/stays-site-3a8d1f02d566/ac00fbf6-e9c3-4c97-a5cd-19ff536e4e7c"},"data":{"parameters":{"token":{"\u0000secret":"living-nested"}},"stack_name":"stays-site-3a8d1f02d566"}}');
INSERT INTO "resources" VALUES('3c98ddf4029644faaef9746502715b84','d1e68d7b-daba-4b26-8520-251546132779',4,'disk','3c2f1ec2-6453-436c-ad25-65f204b409ba','{"type":"OS::Cinder::Volume","label":"OS::Cinder::Volume","position":2,"status":"CREATE_COMPLETE","reason":"1 GB","summary":"1 GB","file":"/srv/stacks/live.yaml","line":7,"deletion_policy":"Retain","started":1798557658.1190252,"finished":1798557658.2283163,"created_by":1,"built":true}','{"properties":{"metadata":{},"multiattach":false,"name":{"\u0000secret":"living-default"},"size":1},"attributes":{"attachments":"[]","attachments_list":[],"availability_zone":"nova","bootable":"false","created_at":"2026-12-29T15:20:58.158669","display_description":null,"display_name":{"\u0000secret":"living-default"},"encrypted":"False","metadata":"{}","metadata_values":{},"multiattach":false,"size":"1","snapshot_id":"None","source_volid":"None","status":"available","volume_type":"__DEFAULT__","show":{"id":"3c2f1ec2-6453-436c-ad25-65f204b409ba","name":{"\u0000secret":"living-default"},"attachments":[],"availability_zone":"nova","description":null,"encrypted":false,"metadata":{},"multiattach":false,"snapshot_id":null,"source_volid":null,"volume_type":"__DEFAULT__","size":1,"kind":"volume","bootable":"false","created_at":"2026-12-29T15:20:58.158669","status":"available"}}}');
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
INSERT INTO "stacks" VALUES('ba907236-368c-4a66-bdc0-ec4a756e35a2','gone',NULL,'local','DELETE_COMPLETE','',1.79855762204240202909e+09,3,10,'1c6db0d865fb6fd57f77dfc36007fee260c42bf3da216ccbfa704d312fe24d8b','[]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{"password":{"\u0000secret":"kanary-retained"},"size":2},"outputs":{},"output_errors":{}}');
INSERT INTO "stacks" VALUES('77898584-8780-4468-98f8-2b598447851c','handed',NULL,'local','ABANDON_COMPLETE','its objects are left as they are, and listed in h.json',1.79855764179193282131e+09,2,5,'e146b453b7ef1f25a71be734a042f57e28ef2aff8e0268dc38b5e9a140340125','[]',NULL,'{"description":"","template":"/srv/stacks/main.yaml","parameters":{"password":{"\u0000secret":"kanary-abandoned"},"size":1},"outputs":{"echo":{"\u0000secret":"kanary-abandoned"}},"output_errors":{}}');
INSERT INTO "stacks" VALUES('f9d233fc-d8b8-4260-83f4-8c9b97dcc794','jobs',NULL,'(manifest)','DELETE_COMPLETE','',1.79855764748451232913e+09,2,5,'71c3a2e1657f2852939d179b990bf31dd2a49267f06f254d5704afcfd5e22bf4','[]',NULL,'{"template":"/srv/stacks/jobs.yaml","parameters":{"password":{"\u0000secret":"kanary-manifest"},"colour":"blue","token":{"\u0000secret":"kanary-flag"}}}');
INSERT INTO "stacks" VALUES('ac821394-98b6-402a-b0d5-a0c049b6f796','twin',NULL,'local','DELETE_COMPLETE','',1.79855765453404164316e+09,2,7,'90ae40a65a6f2680b4bd8725dbf7010ee3d727536a1ddaa9433d904445e03490','[]',NULL,'{"description":"","template":"/srv/stacks/live.yaml","parameters":{"password":{"\u0000secret":"living-default"},"size":1},"outputs":{},"output_errors":{}}');
INSERT INTO "stacks" VALUES('d1e68d7b-daba-4b26-8520-251546132779','stays','stays','local','CREATE_COMPLETE','',1.79855765805391335484e+09,1,4,'90ae40a65a6f2680b4bd8725dbf7010ee3d727536a1ddaa9433d904445e03490','[]',NULL,'{"description":"","template":"/srv/stacks/live.yaml","parameters":{"password":{"\u0000secret":"living-default"},"size":1},"outputs":{"echo":{"\u0000secret":"living-default"}},"output_errors":{}}');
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
INSERT INTO "sqlite_sequence" VALUES('events',60);
COMMIT;
