<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-lanescope-capture">
    <comment>Lanescope capture</comment>
    <icon name="lanescope"/>
    <glob pattern="*.lsc"/>
    <glob pattern="*.lsc.partial"/>
    <magic priority="50">
      <match type="string" offset="0" value="\x89LSC\r\n\x1a\n"/>
    </magic>
  </mime-type>
</mime-info>
