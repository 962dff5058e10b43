<?xml version="1.0"?>
<!-- Cooling needs power, an open valve, and two of its three pumps. -->
<opsa-mef>
  <define-fault-tree name="cooling">
    <define-gate name="no-cooling">
      <or>
        <basic-event name="power"/>
        <basic-event name="valve"/>
        <gate name="too-few-pumps"/>
      </or>
    </define-gate>
    <define-gate name="too-few-pumps">
      <atleast min="2">
        <basic-event name="pump-a"/>
        <basic-event name="pump-b"/>
        <basic-event name="pump-c"/>
      </atleast>
    </define-gate>
  </define-fault-tree>
  <model-data>
    <define-basic-event name="power"><float value="0.0001"/></define-basic-event>
    <define-basic-event name="valve"><float value="0.001"/></define-basic-event>
    <define-basic-event name="pump-a"><float value="0.02"/></define-basic-event>
    <define-basic-event name="pump-b"><float value="0.02"/></define-basic-event>
    <define-basic-event name="pump-c"><float value="0.03"/></define-basic-event>
  </model-data>
</opsa-mef>
