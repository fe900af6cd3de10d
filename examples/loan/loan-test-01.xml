<?xml version="1.0" encoding="UTF-8"?>
<testCases xmlns="http://www.omg.org/spec/DMN/20160719/testcase"
           xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:xsd="http://www.w3.org/2001/XMLSchema">
  <modelName>loan.dmn</modelName>
  <testCase id="001">
    <description>A new customer with a tight budget is reviewed</description>
    <inputNode name="Loan">
      <component name="amount"><value xsi:type="xsd:decimal">12000</value></component>
      <component name="yearly rate"><value xsi:type="xsd:decimal">0.06</value></component>
      <component name="months"><value xsi:type="xsd:decimal">24</value></component>
    </inputNode>
    <inputNode name="Monthly income"><value xsi:type="xsd:decimal">1400</value></inputNode>
    <inputNode name="Existing customer"><value xsi:type="xsd:boolean">false</value></inputNode>
    <resultNode name="Instalment"><expected><value xsi:type="xsd:decimal">531.85</value></expected></resultNode>
    <resultNode name="Verdict"><expected><value xsi:type="xsd:string">review</value></expected></resultNode>
  </testCase>
</testCases>
