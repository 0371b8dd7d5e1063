# What the device compiler refuses and g++ accepts, as queries on clang's syntax tree.
# `__aicore__` is an annotation here, and `__gm__` an address space that may not be dereferenced.
# Device code is everything but the simulator, the system's headers and unmarked functions.
Checks: -*,custom-*,clang-diagnostic-noderef
HeaderFilterRegex: .*
ExcludeHeaderFilterRegex: /(sim|chip)/([a-z]+/)?[^/]+$
WarningsAsErrors: '*'
CustomChecks:
  - Name: device-rules
    Query: |
      let marked hasAttr("attr::Annotate")
      let hostOnly functionDecl(unless(anyOf(marked, isImplicit(), isDefaulted(), isExpansionInFileMatching("/(sim|chip)/([a-z]+/)?[^/]+$"))))
      let onDevice stmt(isExpansionInFileMatching("."), unless(hasAncestor(hostOnly)))
      let isDouble hasCanonicalType(qualType(realFloatingPointType(), unless(anyOf(asString("float"), asString("const float")))))
      let isUnsigned hasCanonicalType(qualType(anyOf(isUnsignedInteger(), booleanType())))
      match castExpr(onDevice, hasCastKind("CK_AddressSpaceConversion")).bind("space")
      match expr(onDevice, hasType(isDouble)).bind("double")
      match valueDecl(hasType(isDouble), isExpansionInFileMatching("."), unless(hasAncestor(hostOnly))).bind("double")
      match castExpr(onDevice, hasCastKind("CK_IntegralToFloating"), hasSourceExpression(hasType(isUnsigned))).bind("unsigned")
      match castExpr(onDevice, hasCastKind("CK_FloatingToIntegral"), hasType(isUnsigned)).bind("unsigned")
      match castExpr(onDevice, hasCastKind("CK_FloatingToBoolean")).bind("unsigned")
      match binaryOperator(onDevice, isAssignmentOperator(), hasLHS(hasType(isUnsigned)), hasRHS(hasType(realFloatingPointType()))).bind("unsigned")
      match declRefExpr(onDevice, to(hostOnly)).bind("unmarked")
      match memberExpr(onDevice, member(hostOnly)).bind("unmarked")
      match cxxConstructExpr(onDevice, hasDeclaration(hostOnly)).bind("unmarked")
      match cxxConstructExpr(onDevice, hasDeclaration(cxxConstructorDecl(ofClass(has(cxxDestructorDecl(hostOnly)))))).bind("unmarked")
      match initListExpr(onDevice, hasType(hasCanonicalType(hasDeclaration(cxxRecordDecl(has(cxxDestructorDecl(hostOnly))))))).bind("unmarked")
      match expr(onDevice, anyOf(cxxNewExpr(), cxxDeleteExpr(), cxxThrowExpr())).bind("hosted")
      match cxxMethodDecl(marked, isVirtual()).bind("hosted")
      match valueDecl(hasName("half"), isExpansionInFileMatching(".")).bind("half")
    Diagnostic:
      - {BindName: space, Level: Warning, Message: a cast adds or drops __gm__}
      - {BindName: double, Level: Warning, Message: the device has no double}
      - {BindName: unsigned, Level: Warning, Message: a cast between unsigned and float must go through a signed type}
      - {BindName: unmarked, Level: Warning, Message: device code calls a function that is not marked __aicore__}
      - {BindName: hosted, Level: Warning, Message: 'the device has no heap, exceptions or virtual functions'}
      - {BindName: half, Level: Warning, Message: half is a keyword or a macro in some toolkits}
