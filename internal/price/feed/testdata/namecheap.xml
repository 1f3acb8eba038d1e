<?xml version="1.0" encoding="utf-8"?>
<ApiResponse Status="OK" xmlns="http://api.namecheap.com/xml.response"><Errors/>
<CommandResponse><UserGetPricingResult><ProductType Name="domains">
  <ProductCategory Name="register">
    <Product Name="com">
      <Price Duration="2" DurationType="YEAR" Price="13.00" PricingType="MULTIPLE" AdditionalCost="0.20" Currency="USD"/>
      <Price Duration="1" DurationType="YEAR" Price="11.50" PricingType="MULTIPLE" AdditionalCost="0.20" Currency="USD"/>
    </Product>
    <Product Name="ai"><Price Duration="2" DurationType="YEAR" Price="180.00" PricingType="ABSOLUTE" Currency="USD"/></Product>
    <Product Name="gg"><Price Duration="2" DurationType="YEAR" Price="99.00" Currency="USD"/></Product>
    <Product Name="org"><Price Duration="1" DurationType="YEAR" Price="" RegularPrice="9.00" Currency="USD"/></Product>
  </ProductCategory>
  <ProductCategory Name="RENEW">
    <Product Name="com"><Price Duration="1" DurationType="YEAR" Price="15.50" Currency="USD"/></Product>
    <Product Name="ai"><Price Duration="2" DurationType="YEAR" Price="95.00" PricingType="MULTIPLE" Currency="USD"/></Product>
  </ProductCategory>
  <ProductCategory Name="transfer">
    <Product Name="ai"><Price Duration="2" DurationType="YEAR" Price="92.00" PricingType="MULTIPLE" Currency="USD"/></Product>
  </ProductCategory>
  <ProductCategory Name="reactivate">
    <Product Name="com"><Price Duration="1" DurationType="YEAR" Price="80.00" Currency="USD"/></Product>
  </ProductCategory>
</ProductType></UserGetPricingResult></CommandResponse></ApiResponse>
