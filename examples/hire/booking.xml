<Booking xmlns="urn:hire" id="7" days="3"/>
