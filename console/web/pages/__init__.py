"""The pages. Each lays out what a query or an act gives."""
