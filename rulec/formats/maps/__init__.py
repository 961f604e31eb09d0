"""Maps from GIS programs: GeoTIFF and ESRI's ASCII grids. Only here is rasterio needed."""
