"""The kit's speed, as ratios to its rivals in the same run.

A *unit* is a function that times one case, checks every answer that it timed, and returns rows.
A *race* is a unit in which the kit and a rival take turns on the same data.

Each section of the notebook has a module, with its cases, its units and what it shows:

    reducts  keys  approximate  own_model  ordered  prediction  frontiers  proofs  wide_search
    growth  rules  command  wide_files  deciding  conclusion

The other modules serve them all:

    sweeps       running a unit on its cases, into runs.csv
    timing       the rounds, and `require` for checking an answer
    inputs       the frames and costs that are timed
    works        our searches by name, and the timing of one
    races        the row of a race, and the table of ratios
    peers        a rival library in its own environment, where `peer_script` runs
    memory       the memory of this process
    processes    the time and memory of a new process
    footprint    the time and memory of one search, in such a process

To add a section, write a module like `keys`, and sweep its unit in a new cell. If it is a race,
add its rows to the list in the notebook's conclusion.
"""
