version: v2
modules:
  - path: proto
lint:
  use: [STANDARD]
  # Other projects' wire contracts, under their own names.
  ignore: [proto/buf, proto/google, proto/grpc]
  ignore_only:
    # A reason's name is what clients match on, so it carries no prefix.
    ENUM_VALUE_PREFIX: [proto/errand/reason]
breaking:
  use: [FILE, FIELD_NO_DELETE_UNLESS_NAME_RESERVED, FIELD_NO_DELETE_UNLESS_NUMBER_RESERVED]
