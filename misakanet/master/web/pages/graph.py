"""The map of the domains, and the neighbourhood of a domain, an author, a lesson or a skill."""

from fastapi import APIRouter, Request
from starlette.responses import Response

from misakanet.master.web import picture
from misakanet.master.web.paging import Number, paged
from misakanet.master.web.rendering import page
from misakanet.master.web.session import Visitor

router = APIRouter()
DOMAINS_PER_PAGE = 300
BRANCHES_PER_PAGE = 16


@router.get("/graph")
def graph(request: Request, caller: Visitor, around: str = "", number: Number = 1) -> Response:
    atlas = caller.node.atlas()
    centre = atlas.find(around) if around else None
    if not centre:
        regions = paged(atlas.regions, number, DOMAINS_PER_PAGE)
        sizes = [each.size for each in atlas.regions]
        return page(request, "map", regions=regions, sizes=sizes, unknown=around)
    steps = paged(atlas.around(centre), number, BRANCHES_PER_PAGE)
    tree = picture.branches(atlas, centre, steps.items)
    regions_of = (e for e in atlas.regions if centre.type == "domain" and e.domain == centre.name)
    return page(
        request,
        "graph",
        centre=centre,
        region=next(regions_of, None),
        steps=steps,
        tree=tree,
        picture=picture.draw(centre, tree),
        width=picture.WIDTH,
        box_height=picture.BOX_HEIGHT,
    )
