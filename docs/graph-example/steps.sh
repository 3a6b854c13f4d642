faultgraph wiring load A7 wires.csv
faultgraph wiring diagnose A7 0001-final.csv 0002-final.csv 0003-final.csv --hook-up hook-up.csv
faultgraph wiring release A7 --serial 0001 --by Inspector
faultgraph wiring confirm A7 F1 --serial 0002 --repair "New contact at P2-3" --repaired-on "2026-03-11 14:00" --by Technician
faultgraph wiring confirm A7 F1 --serial 0003 --repair "New contact at P2-3" --repaired-on "2026-03-17 08:00" --by Technician
faultgraph wiring concede A7 F2 --serial 0003 --reference C-1 --reason "It feeds a lamp" --by Inspector
faultgraph wiring diagnose A7 0002-retest.csv 0003-retest.csv --hook-up hook-up.csv
faultgraph wiring release A7 --serial 0003 --by Inspector
faultgraph wiring load A7 wires-2.csv
faultgraph wiring diagnose A7 0004-final.csv 0004-retest.csv 0005-final.csv 0006-final.csv --hook-up hook-up.csv
faultgraph wiring defer A7 --wire W10 --serial 0006 --reference D-1 --reason "Awaiting parts" --by Inspector
