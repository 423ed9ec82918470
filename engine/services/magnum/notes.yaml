# What an operator should know about each type. A key lists type names, in which * is a wildcard.
OS::Magnum::Cluster:
  - Only node_count can change in place. Lowering it deletes nodes, and the data on them.
  - Magnum decides which servers a cluster needs, so the verdict is unknown.
OS::Magnum::ClusterTemplate:
  - The default docker_storage_driver needs a docker_volume_size of at least 3.
