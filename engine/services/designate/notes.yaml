# What an operator should know about each type. A key lists type names, in which * is a wildcard.
OS::Designate::Zone:
  - Deleting a zone deletes all its records, whoever made them.
  - If you remove ttl, the zone keeps its last value.
  - A SECONDARY zone is pending until Designate has copied it from a primary. Such zones are tested
    only on the local cloud.
OS::Designate::RecordSet:
  - A name without a final dot is relative to the zone.
  - If the old and the new record set cannot both exist, as when an address becomes a CNAME, the old
    one is deleted first. The plan shows that as downtime.
  - If you remove ttl, the record set follows the zone's again.
