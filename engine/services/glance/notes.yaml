# What an operator should know about each type. A key lists type names, in which * is a wildcard.
OS::Glance::WebImage:
  - Glance downloads the image, so it must offer the import method web-download. A preview checks
    that. The local cloud downloads nothing.
  - Deleting or replacing an image loses its data.
  - To delete a protected image, first set protected to false and apply that.
  - The extra_properties count when a preview places a server that boots from the new image.
