halocell_embed(library_files library/*)
set(package ../python/halocell)
halocell_embed(translator_files ${package}/errors.py ${package}/rules/*.py ${package}/rules/translation/*.py)

halocell_component(rules USES compiler GENERATED library_files.cpp translator_files.cpp)
