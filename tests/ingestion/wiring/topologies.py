"""Views of a topology that are short to compare."""


def nets(topology):
    """The nodes of each wire, whatever its name."""
    return sorted(" ".join(nodes) for _, nodes in topology.wires.groupby("wire")["node"])


def by_name(table, column):
    """One column by the table's first, without the blanks."""
    return table.set_index(table.columns[0])[column].dropna().to_dict()


def kbl_of(wires, above="", inside=""):
    """A KBL file of wires such as `("W1", "J1-1", "SP1")`, each 2 m long and of 0.5 mm².

    `above` stands before its harness, and `inside` in it.
    """
    pins = {}
    for end in (end for _, *ends in wires for end in ends):
        plug, _, pin = end.partition("-")
        pins.setdefault(plug, {})[pin or "1"] = end
    numbers = {number for of_plug in pins.values() for number in of_plug}
    parts = [f'<Cavities id="n{n}"><Cavity_number>{n}</Cavity_number></Cavities>' for n in numbers]
    harness = []
    for plug, ends in pins.items():
        usage = "<Usage>splice</Usage>" if plug.startswith("SP") else ""
        harness.append(f'<Connector_occurrence id="{plug}"><Id>{plug}</Id>{usage}')
        for pin, end in ends.items():
            harness.append(
                f'<Contact_points id="at_{end}"><Contacted_cavity>in_{end}</Contacted_cavity>'
                f'</Contact_points><Slots><Cavities id="in_{end}"><Part>n{pin}</Part></Cavities>'
                "</Slots>"
            )
        harness.append("</Connector_occurrence>")
    for wire, *ends in wires:
        points = (f"<Extremities><Contact_point>at_{e}</Contact_point></Extremities>" for e in ends)
        harness.append(
            f"""<Connection id="c_{wire}"><Wire>{wire}</Wire>{"".join(points)}</Connection>
            <General_wire_occurrence id="{wire}"><Part>type</Part>
              <Length_information><Length_value>
                <Unit_component>mm</Unit_component><Value_component>2000</Value_component>
              </Length_value></Length_information><Wire_number>{wire}</Wire_number>
            </General_wire_occurrence>"""
        )
    return f"""<kbl:KBL_container xmlns:kbl="urn:kbl">
      <Connector_housing id="housing"><Slots>{"".join(parts)}</Slots></Connector_housing>
      <General_wire id="type"><Cross_section_area>
        <Unit_component>mm2</Unit_component><Value_component>0.5</Value_component>
      </Cross_section_area></General_wire>
      {above}
      <Harness>{"".join(harness)}{inside}</Harness>
      <Unit id="mm"><Si_unit_name>metre</Si_unit_name><Si_prefix>milli</Si_prefix></Unit>
      <Unit id="mm2"><Si_unit_name>metre</Si_unit_name><Si_prefix>milli</Si_prefix>
        <Si_dimension>square</Si_dimension></Unit>
    </kbl:KBL_container>"""
