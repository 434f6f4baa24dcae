halocell_component(plan
  SOURCES field_shape.cpp field_tile.cpp host_shape.cpp kernel_shape.cpp layout.cpp memory.cpp partition.cpp plan.cpp
          problem.cpp stream_shape.cpp tile.cpp tuned_shapes.cpp
  USES compiler)
