"""Reading what a closed workbook has, and writing a refresh into its parts."""
