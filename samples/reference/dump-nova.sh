#!/bin/sh
# Writes nova.json, a dump of a cloud's hosts for `stackview capacity discover --nova`. It only
# reads, and the dump has no names of servers or users.
#
# It needs MariaDB 10.5 or MySQL 5.7, and a user who may read the databases nova, nova_api and
# placement. Put the host and the user in ~/.my.cnf, or add them to the command below.
#
# If the cloud has several Nova cells, repeat the first three SELECTs on the database of each, and
# join the files with `cat`. A dump is JSON objects, one after another. Their keys name tables, and
# their values are a row or a list of rows.

mysql --batch --raw --skip-column-names > nova.json <<'SQL'
START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY;
SELECT JSON_OBJECT('compute_nodes', JSON_OBJECT('uuid', n.uuid, 'host', n.host,
  'hypervisor_hostname', hypervisor_hostname, 'hypervisor_type', hypervisor_type,
  'hypervisor_version', hypervisor_version, 'cpu_info', cpu_info, 'stats', stats,
  'supported_instances', supported_instances, 'memory_mb', memory_mb, 'memory_mb_used', memory_mb_used,
  'cpu_allocation_ratio', cpu_allocation_ratio, 'ram_allocation_ratio', ram_allocation_ratio,
  'numa_topology', numa_topology, 'pci_stats', pci_stats,
  'disabled', s.disabled OR s.forced_down OR s.last_seen_up < UTC_TIMESTAMP() - INTERVAL 5 MINUTE))
FROM nova.compute_nodes n LEFT JOIN nova.services s
  ON s.host = n.host AND s.binary = 'nova-compute' AND s.deleted = 0 WHERE n.deleted = 0;
SELECT JSON_OBJECT('instance_extra', JSON_OBJECT('instance_uuid', instance_uuid, 'numa_topology',
  numa_topology, 'migration_context', migration_context, 'pci_requests', pci_requests))
FROM nova.instance_extra WHERE deleted = 0;
SELECT JSON_OBJECT('pci_devices', JSON_OBJECT('compute_node_uuid', n.uuid, 'instance_uuid', instance_uuid,
  'request_id', request_id, 'address', address, 'parent_addr', parent_addr, 'vendor_id', vendor_id,
  'product_id', product_id, 'dev_type', dev_type, 'numa_node', numa_node))
FROM nova.pci_devices d JOIN nova.compute_nodes n ON n.id = d.compute_node_id WHERE d.deleted = 0;
SELECT JSON_OBJECT('aggregates', JSON_OBJECT('name', name, 'uuid', uuid,
  'hosts', (SELECT JSON_ARRAYAGG(host) FROM nova_api.aggregate_hosts WHERE aggregate_id = a.id),
  'metadata', (SELECT JSON_OBJECTAGG(m.key, value) FROM nova_api.aggregate_metadata m WHERE aggregate_id = a.id)))
FROM nova_api.aggregates a;
USE placement;
SELECT JSON_OBJECT('allocations', JSON_OBJECT('consumer_id', consumer_id, 'uuid', p.uuid, 'resource_class',
  c.name, 'used', used)) FROM allocations JOIN resource_providers p ON p.id = resource_provider_id
  JOIN resource_classes c ON c.id = resource_class_id;
SELECT JSON_OBJECT('resource_providers', JSON_OBJECT('uuid', uuid, 'name', name,
  'parent_provider_uuid', (SELECT uuid FROM resource_providers WHERE id = p.parent_provider_id),
  'root_provider_uuid', (SELECT uuid FROM resource_providers WHERE id = p.root_provider_id),
  'traits', (SELECT JSON_ARRAYAGG(t.name) FROM resource_provider_traits JOIN traits t ON t.id = trait_id
    WHERE resource_provider_id = p.id),
  'aggregates', (SELECT JSON_ARRAYAGG(a.uuid) FROM resource_provider_aggregates
    JOIN placement_aggregates a ON a.id = aggregate_id WHERE resource_provider_id = p.id),
  'inventories', (SELECT JSON_OBJECTAGG(c.name, JSON_OBJECT('total', total, 'reserved', reserved,
      'allocation_ratio', allocation_ratio, 'min_unit', min_unit, 'max_unit', max_unit, 'step_size', step_size))
    FROM inventories JOIN resource_classes c ON c.id = resource_class_id WHERE resource_provider_id = p.id)))
FROM resource_providers p;
SQL
