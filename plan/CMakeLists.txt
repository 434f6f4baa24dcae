halocell_component(plan SOURCES kernel_shape.cpp layout.cpp partition.cpp plan.cpp problem.cpp tile.cpp USES rules)
