halocell_component(report
  SOURCES html.cpp plot.cpp report.cpp result_data.cpp tables.cpp
  USES io model)
