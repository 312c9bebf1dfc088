extends: ubl/Invoice
title: UBL freight invoice
document: FreightInvoice
