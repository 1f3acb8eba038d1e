<?xml version="1.0" encoding="UTF-8"?>
<g:Envelope xmlns:g="http://www.gesmes.org/xml/2002-08-01" xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref">
  <Cube><Cube time="2026-12-18">
    <Cube currency="USD" rate="1.2500"/><Cube currency="JPY" rate="180.10"/><Cube currency="GBP" rate="N/A"/>
  </Cube></Cube>
</g:Envelope>
