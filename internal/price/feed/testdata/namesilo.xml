<namesilo><request><operation>getPrices</operation></request><reply>
  <code>300</code><detail>success</detail>
  <com><registration>17.10</registration><transfer>11.20</transfer><renew>17.30</renew></com>
  <cars><registration>2,500.00</registration><transfer>N/A</transfer><renew>2,600.00</renew></cars>
</reply></namesilo>
